# A class. Each expression of a script is checked; `returns` and `raises` are about the last.
title: {nl: Bankrekening, en: Bank account}
signature: class Rekening(saldo)
description:
  nl: |
    Een `Rekening` heeft een attribuut `saldo` en de methoden `stort(bedrag)` en `neem_op(bedrag)`. Wie meer
    opneemt dan erop staat, krijgt een `ValueError`, en het saldo blijft dan gelijk.
  en: |
    A `Rekening` has an attribute `saldo` and the methods `stort(bedrag)` and `neem_op(bedrag)`. Withdrawing
    more than the balance raises a `ValueError`, and leaves the balance as it was.
reference: |
  class Rekening:
      def __init__(self, saldo):
          self.saldo = saldo

      def stort(self, bedrag):
          self.saldo += bedrag

      def neem_op(self, bedrag):
          if bedrag > self.saldo:
              raise ValueError("te weinig saldo")
          self.saldo -= bedrag
examples:
  - call: |
      r = Rekening(10)
      r.stort(5)
      r.neem_op(20)
      r.saldo
    returns: 15
tests:
  - name: {nl: Storten en opnemen, en: Depositing and withdrawing}
    given:
      begin: integers(0, 100)
      erbij: integers(0, 100)
      eraf: integers(0, 200)
    call: |
      r = Rekening(begin)
      r.stort(erbij)
      r.neem_op(eraf)
      r.saldo
  - name: {nl: Twee rekeningen, en: Two accounts}
    hint:
      nl: Elke rekening heeft haar eigen saldo.
      en: Each account has its own balance.
    cases:
      - call: |
          a, b = Rekening(1), Rekening(2)
          a.stort(10)
          (a.saldo, b.saldo)
