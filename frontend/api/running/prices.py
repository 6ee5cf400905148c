from rest_framework import serializers as s

from annotate.accounts.models import Scope
from cases import access
from frontend.api.operations import Call, operation
from frontend.api.shapes import Given, Reply, optional_text
from reviews.protocol.document import Protocol
from reviews.setup.revising import revise


class PriceList(Reply):
    region = s.CharField()
    date = s.DateField()
    currency = s.CharField()
    tests = s.DictField(child=s.FloatField())


class Prices(Reply):
    prices = PriceList(allow_null=True)


class NewPrices(Given):
    region = s.CharField(max_length=200)
    date = s.DateField()
    currency = s.CharField(max_length=200)
    tests = s.DictField(child=s.FloatField(min_value=0), help_text="Each test's price, by name.")
    reason = optional_text(1000, "After the launch it is an amendment, which needs one.")


def _prices(call: Call) -> object:
    call.study.refresh_from_db()
    return {"prices": Protocol.stored(call.study.protocol).analysis.prices}


@operation(Scope.READ, access.coordinates, gives=Prices)
def get_prices(call: Call) -> object:
    """The price list, by which work-ups are costed"""
    return _prices(call)


@operation(Scope.MANAGE, access.coordinates, takes=NewPrices, gives=Prices)
def replace_prices(call: Call) -> object:
    """Set the whole price list"""
    reason = call.given.pop("reason")
    revise(call.study, call.member, {"analysis": {"prices": call.given}}, reason)
    return _prices(call)
