import pytest

from simscout.client import SimscoutError, connect
from tests.certificates import write_certificate


def test_a_client_talks_only_to_a_server_that_it_can_verify(shell, monkeypatch):
    certificate, key = write_certificate(shell.folder)
    other, _ = write_certificate(shell.folder, "other")
    address = shell.serve("--tls-cert", certificate, "--tls-key", key).address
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
