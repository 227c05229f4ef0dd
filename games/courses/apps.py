from django.apps import AppConfig


class CoursesConfig(AppConfig):
    name = "games.courses"

    def ready(self) -> None:
        from games.courses.services import room_events  # noqa: F401 (It connects the receivers.)
