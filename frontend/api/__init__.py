"""The JSON API. Whatever its OpenAPI document lists is public."""
