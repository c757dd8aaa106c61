# ruff: noqa  # MOVED
from memguard.git.origin import GITHUB
from memguard.git.origin import PUBLIC_HOSTS
from memguard.git.origin import Address
from memguard.git.origin import is_local
from memguard.git.origin import parse_address
from memguard.git.origin import shared_address
