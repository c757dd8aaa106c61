"""The files whose lines are never shown, since masking knows only some shapes of secret."""

import posixpath
from fnmatch import fnmatchcase

_NAMES = (
    *(".env*", "*.env", "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*"),
    *("*.key", "*.pem", "*.crt", "*.cer", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore"),
    *("*.ppk", "*.gpg", "*.asc", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *(".npmrc", ".yarnrc*", ".pypirc", ".netrc", "_netrc", ".pgpass", ".htpasswd", ".dockercfg"),
    *("secret", "secrets", "secret.*", "secrets.*", "*.secret", "*.secrets", "*.secrets.*"),
    *("credentials", "credentials.*", "*[._-]credentials", "*[._-]credentials.*"),
    *("kubeconfig", "*.kubeconfig", "service-account*.json", "client_secret*.json"),
)
_FOLDERS = {".ssh", ".aws", ".kube", ".gnupg", ".secrets"}


def may_hold_credentials(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    if _FOLDERS.intersection(folder.split("/")):
        return True
    return any(fnmatchcase(name, pattern) for pattern in _NAMES)
