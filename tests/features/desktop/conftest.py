from tests.support.notifiers import mac, system, user_at_the_desk

__all__ = ["mac", "system", "user_at_the_desk"]
