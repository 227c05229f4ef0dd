"""The least that oTree needs to run the app in `live`."""

SESSION_CONFIGS = [{"name": "live", "app_sequence": ["live"], "num_demo_participants": 3}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
SECRET_KEY = "only for a benchmark on loopback"
