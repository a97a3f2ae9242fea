# Students write the tests, and earn a point for each mistake that those catch.
title: {nl: Zelf testen, en: Your own tests}
student_tests: kort
description:
  nl: Schrijf tests voor `kort(tekst)`, dat alle klinkers uit een tekst haalt.
  en: Write tests for `kort(tekst)`, which takes all the vowels out of a text.
reference: |
  def kort(tekst):
      return "".join(letter for letter in tekst if letter.lower() not in "aeiou")
mistakes:
  hoofdletters:
    hint: {nl: Test ook hoofdletters., en: Test capitals too.}
    code: |
      def kort(tekst):
          return "".join(letter for letter in tekst if letter not in "aeiou")
  cijfers:
    hint: {nl: Test ook cijfers., en: Test digits too.}
    code: |
      def kort(tekst):
          return "".join(letter for letter in tekst if letter.lower() not in "aeiou0123456789")
accepted:
  - |
    from kort import kort

    def test_kort():
        assert kort("Aap 3") == "p 3"
