import re
import ssl
from contextlib import closing
from http.client import HTTPSConnection

import pytest

from simscout.client import SimscoutError, connect
from simscout.wire.access import server_token
from tests.certificates import write_certificate


def test_a_client_talks_only_to_a_server_that_it_can_verify(shell, monkeypatch):
    certificate, key = write_certificate(shell.folder)
    other, _ = write_certificate(shell.folder, "other")
    words = "--tls-cert", certificate, "--tls-key", key, "--metrics-listen", "127.0.0.1:0"
    server = shell.serve(*words)
    address, port = server.address, re.search(r"https://\S+:(\d+)/metrics", server.output())[1]
    context = ssl.create_default_context(cafile=certificate)
    with closing(HTTPSConnection("127.0.0.1", int(port), context=context)) as scraper:
        scraper.request("GET", "/metrics", headers={"Authorization": f"Bearer {server_token()}"})
        assert b"simscout_proposer_jobs" in scraper.getresponse().read()
    assert address.startswith("https://127.0.0.1:")
    for ca in certificate, str(certificate), certificate.read_bytes():
        with connect(address, ca=ca) as client:
            assert client.studies() == []
    shell.run("list", "--server", address, SIMSCOUT_CA_FILE=str(certificate))
    for where, ca, cause in [
        (address, other, "SIMSCOUT_CA_FILE"),
        (address, None, "SIMSCOUT_CA_FILE"),
        (address.removeprefix("https://"), None, "https://"),
        (address.removeprefix("https://"), certificate, "https://"),
        (address, key, "no PEM certificate"),
    ]:
        with (
            pytest.raises(SimscoutError, match=cause),
            connect(where, ca=ca, token="secret", wait=0) as client,
        ):
            client.studies()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # how OpenSSL finds the system's roots
    with connect(address) as client:
        assert client.studies() == []
    monkeypatch.setenv("SSL_CERT_FILE", str(other))
    monkeypatch.setenv("SSL_CERT_DIR", str(shell.folder))  # some systems have only the folder
    (shell.folder / "0123abcd.0").symlink_to(certificate)
    (shell.folder / "4567abcd.0").symlink_to("removed.pem")
    with connect(address, wait=0) as client:
        assert client.studies() == []


def test_serve_says_what_is_wrong_with_its_certificate(shell):
    certificate, key = write_certificate(shell.folder)
    locked = write_certificate(shell.folder, "locked", b"word")
    for words, cause in [
        (("--tls-cert", certificate), "both"),
        (("--tls-cert", key, "--tls-key", certificate), "not a certificate and its key"),
        (("--tls-cert", locked[0], "--tls-key", key), "not a certificate and its key"),
        (("--tls-cert", locked[0], "--tls-key", locked[1]), "passphrase"),
    ]:
        assert cause in shell.run("serve", "--listen", "127.0.0.1:0", *words, status=2).stderr
