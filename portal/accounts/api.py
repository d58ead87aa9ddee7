"""The API for the caller's own account."""

from ninja import Router, Schema

from ingest.access import Role
from portal.accounts.users import granted_role
from portal.common.permissions import ApiRole, SignedInRequest

router = Router(tags=["accounts"])


class Account(Schema):
    name: str
    role: str


@router.get("/account", response=Account, auth=ApiRole(Role.READER), summary="Whose key this is")
def own_account(request: SignedInRequest) -> Account:
    return Account(name=request.user.username, role=granted_role(request.user).name.lower())
