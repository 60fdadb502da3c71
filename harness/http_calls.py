"""Calls over HTTP with the standard library, as a program with no simscout client makes them."""

import json
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

PATH = "/simscout.v1.StudyService/"


class HttpCaller:
    """It keeps one connection open."""

    def __init__(self, url, token, context=None):
        self.token, host = token, urlsplit(url).netloc
        self.connection = (
            HTTPSConnection(host, context=context) if context else HTTPConnection(host)
        )

    def send(self, method, path, body=None, **headers):
        """The reply, whose `json` is its body."""
        own = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.connection.request(method, path, body, own | headers)
        reply = self.connection.getresponse()
        reply.json = json.loads(reply.read())
        return reply

    def call(self, rpc, **fields):
        reply = self.send("POST", PATH + rpc, json.dumps(fields).encode())
        assert reply.status == 200, reply.json
        return reply.json

    def close(self):
        self.connection.close()
