"""`burnish up` in a process of its own, with a real Prefect server."""

import os
import signal
import socket
import subprocess
from contextlib import suppress

import httpx
import psutil

from tests.project import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Service:
    def __init__(self, project, *arguments, env=()):
        self.project, self.port = project, free_port()
        self.url = f"http://127.0.0.1:{self.port}/api"
        self.log = project.folder / f"up-{self.port}.log"
        environment = os.environ | {"PREFECT_WORKER_QUERY_SECONDS": "1"} | dict(env)
        with self.log.open("w") as log:
            options = {"stdout": log, "stderr": subprocess.STDOUT, "env": environment}
            self.process = project.start("up", *arguments, "--port", self.port, **options)

    def __enter__(self):
        wait_for(lambda: "Up at" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(90)

    def post(self, path, **body):
        """Prefect answers 503 while its database is busy, and its own client then tries again."""

        def answered():
            response = httpx.post(self.url + path, json=body, timeout=60)
            return response.status_code != 503 and response

        return wait_for(answered, 60, every=0.5).raise_for_status().json()

    def deployment(self, name):
        (found,) = self.post("/deployments/filter", deployments={"name": {"any_": [name]}})
        return found

    def trigger(self, name, **parameters):
        path = f"/deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.post(path, parameters=parameters)["id"]

    def flow_runs(self, **conditions):
        return self.post("/flow_runs/filter", flow_runs=conditions)

    def ended(self, **conditions):
        """The first flow run that completes or fails."""
        final = {"type": {"any_": ["COMPLETED", "FAILED"]}}
        return wait_for(lambda: self.flow_runs(state=final, **conditions), 200, every=0.5)[0]

    def of_run(self, kind, flow_run):
        return self.post(f"/{kind}/filter", flow_runs={"id": {"any_": [flow_run["id"]]}})

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill_workers_and_flows(self):
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if "burnish.flows.service.server" not in process.cmdline():
                    process.kill()
