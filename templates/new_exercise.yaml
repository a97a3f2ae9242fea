# Edit this from top to bottom, and run `grader check` on its folder as you go.
# Only `signature`, `reference` and one test are required.

title: Som van de positieve getallen
signature: |                      # type hints are enough to draw inputs from
  FUNCTION(getallen: list[int]) -> int
description: |                    # Markdown, for the handout
  Geef de som van alle **positieve** getallen in `getallen`.
reference: |                      # your own solution; it supplies every expected outcome
  def FUNCTION(getallen):
      return sum(getal for getal in getallen if getal > 0)

examples:                         # shown to students
  - call: FUNCTION([3, -1, 4])
    returns: 7                    # Python, so text needs "quotes"; or `raises: ValueError`

tests:                            # a test earns its points when all its inputs pass
  - name: Gewone lijsten          # no `given`: inputs come from the type hints
    points: 3
  - name: Geen positieve getallen
    hint: Wat is de som van helemaal niets?
    cases:                        # hidden from students
      - call: FUNCTION([-1000, -2000])
    given:                        # hypothesis strategies; `where:` can add a condition
      getallen: lists(integers(-100, 0), max_size=5)

mistakes:                         # a student whose code behaves like this gets the hint
  alles-opgeteld:
    hint: Je telt ook de negatieve getallen mee.
    code: |
      def FUNCTION(getallen):
          return sum(getallen)

accepted:                         # other right solutions, which `grader check` tries
  - |
    def FUNCTION(getallen):
        return sum(max(getal, 0) for getal in getallen)
