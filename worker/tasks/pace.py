"""Turns at a host or a service, shared by all workers. They are worth nothing after a crash, so Redis keeps them."""

from contextlib import suppress
from dataclasses import dataclass

from redis import Redis, RedisError

RETRY_WITHOUT_REDIS = 1.0


@dataclass(frozen=True)
class RedisPace:
    redis: Redis

    def take(self, key: str, interval: float) -> float:
        name = f"nightdesk:pace:{key}"
        try:
            if interval <= 0:
                return max(0, self.redis.pttl(name)) / 1000
            if self.redis.set(name, 1, nx=True, px=max(1, round(interval * 1000))):
                return 0
            return max(1, self.redis.pttl(name)) / 1000
        except RedisError:
            return RETRY_WITHOUT_REDIS

    def hold(self, key: str, seconds: float) -> None:
        name, milliseconds = f"nightdesk:pace:{key}", max(1, round(seconds * 1000))
        with suppress(RedisError):
            if self.redis.pttl(name) < milliseconds:
                self.redis.set(name, 1, px=milliseconds)

    def release(self, key: str) -> None:
        with suppress(RedisError):
            self.redis.delete(f"nightdesk:pace:{key}")
