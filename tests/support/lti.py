"""A learning platform on loopback. Its side of LTI 1.3 is the library `lti1p3platform`."""

import json
import threading
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from jwcrypto.jwk import JWK
from lti1p3platform import message_launch, oidc_login, service_connector
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.registration import Registration
from lti1p3platform.score import UpdateScoreStatus

_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
TEACHER = {"user_id": "1", "name": "Tove Lund", "roles": [_ROLE + "Instructor"]}
MEMBERS_ON_A_PAGE = 2


def learner(user_id, name):
    email = f"{name.split()[0].lower()}@example.org"
    return {"user_id": user_id, "name": name, "email": email, "roles": [_ROLE + "Learner"]}


@cache
def key_pair(_name):
    made = JWK.generate(kty="RSA", size=2048)
    return made.export_to_pem(True, None).decode(), made.export_to_pem().decode()


class _Login(oidc_login.OIDCLoginAbstract):
    def set_lti_message_hint(self, **hint):
        self._lti_message_hint = json.dumps(hint)

    def get_redirect(self, url):
        return url


class _Launch(message_launch.LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Grades(service_connector.AssignmentsGradesService):
    find_lineitem = update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self, **_filters):
        return {"content": self.platform_config.line_items, "has_next": False}

    def create_lineitem(self, creation_data):
        items = self.platform_config.line_items
        items.append(creation_data | {"id": f"{self.ags.lineitems_url}/{len(items)}"})
        return items[-1]

    def update_score(self, line_item_id, score):
        platform = self.platform_config
        if score["userId"] in platform.refuses:
            return UpdateScoreStatus.NOTAPPLIED
        label = platform.line_items[int(line_item_id)]["label"]
        platform.scores.append((label, score["userId"], score.get("scoreGiven")))
        return UpdateScoreStatus.SUCCESS


class _Members(service_connector.NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context("course", "course", "Economics")

    def get_member_data_page(self, start=0):
        members = self.platform_config.members[int(start) :]
        return {"content": members[:MEMBERS_ON_A_PAGE], "has_next": False}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = SimpleNamespace(
            method=self.command,
            headers=self.headers,
            get_data=dict(parse_qsl(address.query)),
            form_data=dict(parse_qsl(body)),
            json=json.loads(body) if body.startswith("{") else None,
        )
        status, content, *headers = self.server.platform.answer(address.path, request)
        is_a_page = isinstance(content, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_a_page else "application/json")
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((content if is_a_page else json.dumps(content)).encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_line):
        pass


class Platform(LTI1P3PlatformConfAbstract):
    """It has one course. `tool` is the address of Server Commons."""

    def init_platform_config(self, name, tool, host="127.0.0.1"):
        self.members, self.line_items, self.scores, self.links = [TEACHER], [], [], []
        self.refuses, self.is_down = set(), False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.platform = self
        self.name, self.url = name, f"http://{host}:{self._server.server_port}"
        private, public = key_pair(name)
        own = self._registration = Registration().set_iss(self.url).set_client_id("client")
        own.set_deployment_id("1").set_oidc_login_url(f"{tool}/lti/login/")
        own.set_launch_url(f"{tool}/lti/launch/").set_deeplink_launch_url(f"{tool}/lti/launch/")
        own.set_tool_key_set_url(f"{tool}/lti/keys/")
        own.set_platform_private_key(private).set_platform_public_key(public)

    def get_registration_by_params(self):
        return self._registration

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_error):
        self._server.shutdown()
        self._server.server_close()

    def registration_form(self):
        given = {"name": self.name, "issuer": self.url, "client_id": "client", "deployment_ids": 1}
        return given | {f"{key}_url": f"{self.url}/{key}" for key in ("login", "token", "keys")}

    def start_of_launch(self, person, **hint):
        """`hint` may have `is_choosing`, a link's `custom` parameters, `lifetime` or `claims`."""
        login = _Login(None, self)
        login.set_lti_message_hint(person=person, **hint)
        return login.initiate_login(person["user_id"])

    def signed_launch(self, query):
        hint = json.loads(query["lti_message_hint"])
        launch, person = _Launch(SimpleNamespace(get_data=query), self), hint["person"]
        launch.set_user_data(
            person["user_id"], person["roles"], person["name"], person.get("email")
        )
        launch.set_resource_link_claim("link")
        launch.set_launch_context_claim("course", context_title="Economics")
        launch.set_custom_parameters_claim(hint.get("custom", {}))
        launch.set_ags(f"{self.url}/items").set_nrps(f"{self.url}/members")
        launch.set_id_token_expiration(hint.get("lifetime", 300))
        launch.set_extra_claims(hint.get("claims", {}))
        if hint.get("is_choosing"):
            launch.set_dl(f"{self.url}/chosen")
        return launch.lti_launch()

    def answer(self, path, request):
        if path == "/course":
            start = self.start_of_launch(**json.loads(request.get_data["launch"]))
            return 200, f'<iframe width=380 height=600 src="{escape(start)}"></iframe>'
        if path == "/login":
            signed = self.signed_launch(request.get_data)
            form = f'<form method=post action="{signed.pop("launch_url")}">'
            fields = "".join(f'<input name={key} value="{text}">' for key, text in signed.items())
            return 200, f"{form}{fields}</form><script>document.forms[0].submit()</script>"
        if path == "/chosen":
            self.links += self.validate_deeplinking_resp(request.form_data)
            return 200, "The platform has the link"
        if path == "/keys":
            return 200, self.get_jwks()
        return (503, "Down for maintenance") if self.is_down else self._service(path, request)

    def _service(self, path, request):
        if path == "/token":
            return 200, self.get_access_token(request.form_data)
        if path == "/members":
            found = _Members(request, self, self.url + path).handle_get_members()
            end = int(request.get_data.get("start", 0)) + MEMBERS_ON_A_PAGE
            following = ("Link", f'<{self.url}{path}?start={end}>; rel="next"')
            return found.code, found.result, *[following] * (end < len(self.members))
        grades = _Grades(request, self, f"{self.url}/items")
        if path.endswith("/scores"):
            found = grades.handle_update_score(path.split("/")[2])
            return found.code, {"message": found.message}
        if request.method == "POST":
            return 201, grades.handle_create_lineitem().result
        return 200, grades.handle_get_lineitems().result["content"]
