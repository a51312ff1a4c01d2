"""The lock-out, with the real NativeAuthenticator. Another test holds Compose to the same settings."""

import asyncio
from datetime import datetime, timedelta

import yaml
from classroom_helpers import ROOT
from jupyterhub import orm
from nativeauthenticator import nativeauthenticator as native
from traitlets.config import Config

PASSWORD = "a long and unusual phrase"


def test_a_lock_out_holds_for_ten_minutes_and_then_ends(monkeypatch):
    class Clock:
        time = datetime(2030, 1, 1)
        now = classmethod(lambda cls: cls.time)

    monkeypatch.setattr(native, "datetime", Clock)
    gensalt = native.bcrypt.gensalt
    monkeypatch.setattr(native.bcrypt, "gensalt", lambda: gensalt(4))  # The cheapest hash.
    settings = yaml.safe_load((ROOT / "deploy/helm/values.yaml").read_text())["hub"]["config"]
    hub = native.NativeAuthenticator(config=Config(settings), db=orm.new_session_factory()())
    hub.create_user("lecturer", PASSWORD)

    def log_in(password, after=0):
        Clock.time += timedelta(seconds=after)
        return asyncio.run(hub.authenticate(None, {"username": "lecturer", "password": password}))

    assert [log_in("wrong") for _ in range(9)] == [None] * 9
    assert log_in(PASSWORD) == "lecturer"
    assert [log_in("wrong") for _ in range(10)] == [None] * 10
    assert log_in(PASSWORD, after=2) is None
    assert log_in(PASSWORD, after=590) is None
    assert log_in(PASSWORD, after=10) == "lecturer"
