def api(client, method, path, body=None):
    """As one of our own pages calls it, through Django's test client."""
    call = getattr(client, method)
    headers = {"X-CSRFToken": "the test client is let through"}
    return call(f"/api/v1/{path}", body, content_type="application/json", headers=headers)


def problems_of(response):
    assert response.status_code == 422, response.text
    return {problem["path"]: problem["message"] for problem in response.json()["problems"]}
