"""No Docker engine is needed: the files' own commands, variables and health checks run as processes on loopback."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import redis
from ruamel.yaml import YAML

from recommender.store import heartbeats
from recommender.store.redis.connection import Store
from recommender.store.redis.durability import risks
from tests.rigs.front import DEPLOY, free_port
from tests.rigs.origin import page
from tests.rigs.product import BROWSER, environment, suggested, until, walk

ROOT = DEPLOY.parent
COMPOSE = ROOT / "docker-compose.yml"


def instructions(name):
    return re.findall(rf"^{name} (.*)", (ROOT / "Dockerfile").read_text(), re.M)


def services(**variables):
    def value(found):
        return variables[found[1]] if found[2] == "?" else variables.get(found[1], found[3])

    return YAML(typ="safe").load(re.sub(r"\$\{(\w+):([?-])([^}]*)\}", value, COMPOSE.read_text()))["services"]


class Container:
    """One service's process. Its /data is a folder of its own, and its ports are free ones on loopback."""

    def __init__(self, service, folder, redis_port):
        folder.mkdir()
        self.ports = {"8080": free_port(), "8081": free_port(), "6379": redis_port}
        self._folder = folder
        if "build" in service:
            image = dict(line.split("=", 1) for line in instructions("ENV") if not line.startswith("PATH="))
            command = json.loads(instructions("ENTRYPOINT")[0]) + service["command"]
            self._check = json.loads(instructions("HEALTHCHECK")[0].partition(" CMD ")[2])
        else:
            image, command, self._check = {}, service["command"], service["healthcheck"]["test"][1:]
        variables = {name: self._local(value) for name, value in (image | service["environment"]).items()}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self._options = {"env": environment({}) | variables | {"PATH": path}, "cwd": folder}
        with (folder / "output").open("wb") as output:
            self.process = subprocess.Popen(map(self._local, command), stdout=output, stderr=output, **self._options)

    def _local(self, text):
        text = re.sub(r"\b(?:8080|8081|6379)\b", lambda port: str(self.ports[port[0]]), text)
        text = text.replace("0.0.0.0:", "127.0.0.1:").replace("@redis:", "@127.0.0.1:")
        places = {"0.0.0.0": "127.0.0.1", "/data": self._folder, "/opt/footpath/health.py": DEPLOY / "health.py"}
        return str(places.get(text, text))

    def is_healthy(self):
        return not subprocess.run(map(self._local, self._check), check=False, **self._options).returncode

    def wait(self):
        until(lambda: re.search("Ctrl-C|Ready to accept", self.output) or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.output
        until(self.is_healthy)

    @property
    def output(self):
        return (self._folder / "output").read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(20)


def test_the_file_fits_the_compose_specification():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec", COMPOSE]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_redis_is_not_published_and_nothing_is_off_loopback():
    found = services(SITE_URL="x", REDIS_PASSWORD="x")
    assert "ports" not in found["redis"]
    assert all(port.startswith("127.0.0.1:") for service in found.values() for port in service.get("ports", ()))
    volumes = [volume for service in found.values() for volume in service.get("volumes", ())]
    assert len(set(volumes)) == len(volumes) == 4


def test_the_image_is_made_from_what_the_build_may_see_and_does_not_run_as_root():
    copies = (line.split() for line in instructions("COPY") if "--from" not in line)
    sources = {word for words in copies for word in words[:-1] if not word.startswith("--")}
    assert sources == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / source).exists() for source in sources)
    assert instructions("USER") == ["10001:10001"]


@pytest.mark.slow
@pytest.mark.timeout(240)
def test_the_layout_serves_learns_and_knows_its_health(tmp_path, origin):
    site = origin({"/": page("Home", "/a"), "/a": page("A", "/")})
    found, redis_port = services(SITE_URL=site.url, REDIS_PASSWORD="hunter2"), free_port()
    with contextlib.ExitStack() as stack:

        def up(name, replica=0):
            container = Container(found[name], tmp_path / f"{name}.{replica}", redis_port)
            stack.callback(container.stop)
            return container

        server = up("redis")
        server.wait()
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", redis_port).ping()
        store = Store(f"redis://:hunter2@127.0.0.1:{redis_port}")
        assert (risks(store), store.redis.config_get("appendfsync")) == ([], {"appendfsync": "always"})

        proxies, dashboard = [up("proxy-1"), up("proxy-2")], up("dashboard")
        learners = [up("learner", replica) for replica in range(found["learner"]["deploy"]["replicas"])]
        ours = [*proxies, dashboard, *learners]
        for container in ours:
            container.wait()
        for proxy in proxies:
            url = f"http://127.0.0.1:{proxy.ports['8080']}"
            with httpx.Client(base_url=url, headers={"User-Agent": BROWSER.format(100)}, trust_env=False) as client:
                assert "<script data-footpath" in client.get("/").text
                assert until(lambda: suggested(client, "/"), 60) == ["/a"]
                walk(client, "/")

        def activity():
            return sorted(one.levels["active"] for one in heartbeats.alive(store.redis) if one.role == "learner")

        until(lambda: activity() == [0, 1])
        assert [learner.stop() for learner in learners] == [0, 0]
        assert not learners[0].is_healthy()
        server.stop()
        assert (server.is_healthy(), proxies[0].is_healthy()) == (False, True)
        for container in (proxies[0], dashboard):
            assert (container.stop(), container.is_healthy()) == (0, False)
        assert not [container.output for container in ours if re.search("hunter2|Traceback", container.output)]
