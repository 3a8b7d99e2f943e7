from tests.support.notifiers import mac, system, user_at_the_desk
from tests.support.wine import wine

__all__ = ["mac", "system", "user_at_the_desk", "wine"]
