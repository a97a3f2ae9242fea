title:
  nl: Gemiddelde absolute fout
  en: Mean absolute error
signature: mae(ys, pred)
description:
  nl: |
    `ys` bevat de doelen en `pred` de voorspellingen. Het **residu** van een meetpaar is doel min
    voorspelling. Geef de **gemiddelde absolute fout** terug: het gemiddelde van de residuen, elk zonder
    minteken.

    $$
    \mathrm{MAE} = \frac{1}{n} \sum_{i=1}^{n} |y_i - \hat{y}_i|
    $$

    Zijn de lijsten leeg of niet even lang, geef dan een foutmelding voordat je gaat rekenen. Dat doe je
    met `raise ValueError("uitleg")`. Rond niets af.
  en: |
    `ys` holds the targets and `pred` the predictions. The **residual** of a pair is target minus
    prediction. Return the **mean absolute error**: the mean of the residuals, each without its sign.

    $$
    \mathrm{MAE} = \frac{1}{n} \sum_{i=1}^{n} |y_i - \hat{y}_i|
    $$

    If the lists are empty or differ in length, raise an error before you calculate. You do that with
    `raise ValueError("explanation")`. Round nothing.
reference: |
  def mae(ys, pred):
      if len(ys) == 0 or len(ys) != len(pred):
          raise ValueError("ongeldige lengte")
      return sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)

examples:
  - call: mae([1, 3, 5], [2, 2, 8])
    returns: 5 / 3
  - call: mae([4, -2], [4, -2])
    returns: 0
  - call: mae([], [])
    raises: ValueError
  - call: mae([1, 2], [1])
    raises: ValueError

tests:
  - name: {nl: Gewone meetparen, en: Ordinary pairs}
    points: 2
    hint:
      nl: >
        Reken het voorbeeld met de hand na: eerst elk residu, dan zonder minteken, dan het
        gemiddelde.
      en: >
        Work the example out by hand: first each residual, then without its sign, then the mean.
    cases:
      - call: mae([100000, 100001, 100003, 100004], [100001, 100001, 100002, 100006])
      - call: mae([250000, 310000.5, 187500], [240000, 325000, 187500])
      - call: mae([12, 7.5, -3, 40, 12, 0], [7.5, 12, 3, 140, 12, 0])
    given:
      n: integers(1, 30)
      ys: lists(numbers(-100, 100), size=n)
      pred: lists(numbers(-100, 100), size=n)
    inputs: 500
  - name: {nl: Lange lijsten, en: Long lists}
    points: 0.5
    given:
      n: integers(260, 320)
      ys: lists(numbers(-100, 100), size=n)
      pred: lists(numbers(-100, 100), size=n)
    inputs: 3
  - name: {nl: Lege of ongelijke lijsten, en: Empty or unequal lists}
    points: 0.5
    hint:
      nl: Controleer als eerste of de lijsten even lang zijn, en niet leeg.
      en: First of all, check that the lists are equally long, and not empty.
    given:
      ys: lists(numbers(-100, 100), max_size=6)
      pred: lists(numbers(-100, 100), max_size=6)
    where: len(ys) != len(pred) or not ys
    inputs: 60

mistakes:
  geen-abs:
    hint:
      nl: >
        Je middelt de residuen met hun teken. Te hoge en te lage voorspellingen heffen elkaar dan
        op, dus een uitkomst van 0 zegt niets. Elk residu moet eerst zijn minteken kwijt.
      en: >
        You average the residuals with their signs. Predictions that are too high and too low then
        cancel, so a result of 0 proves nothing. Each residual must first lose its sign.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(y - p for y, p in zip(ys, pred)) / len(ys)
  geen-abs-omgedraaid:
    hint:
      nl: >
        Je middelt de verschillen met hun teken, zodat te hoge en te lage voorspellingen elkaar
        opheffen. Elk residu moet eerst zijn minteken kwijt.
      en: >
        You average the differences with their signs, so predictions that are too high and too low
        cancel. Each residual must first lose its sign.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(p - y for y, p in zip(ys, pred)) / len(ys)
  abs-van-som:
    hint:
      nl: >
        Je haalt het minteken pas weg na het optellen. Dan hebben de residuen elkaar al opgeheven.
        Doe het per meetpaar.
      en: >
        You remove the sign only after adding up. By then the residuals have already cancelled. Do
        it for each pair.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return abs(sum(ys) - sum(pred)) / len(ys)
  abs-voor-aftrekken:
    hint:
      nl: >
        Je haalt het minteken weg bij het doel en de voorspelling zelf. Trek ze eerst van elkaar af;
        het gaat om de grootte van het residu.
      en: >
        You remove the sign from the target and the prediction themselves. Subtract them first; what
        counts is the size of the residual.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(abs(y) - abs(p) for y, p in zip(ys, pred)) / len(ys)
  niet-gedeeld:
    hint:
      nl: >
        Je geeft de som van de absolute fouten terug. Die groeit met elk meetpaar; de opgave vraagt
        het gemiddelde.
      en: >
        You return the sum of the absolute errors. That grows with every pair; the exercise asks for
        the mean.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(abs(y - p) for y, p in zip(ys, pred))
  gedeeld-door-n-min-1:
    hint:
      nl: >
        Je deelt door één minder dan het aantal meetparen. Bij een gemiddelde deel je door het
        aantal zelf.
      en: You divide by one less than the number of pairs. For a mean, divide by that number itself.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(abs(y - p) for y, p in zip(ys, pred)) / (len(ys) - 1)
  kwadraten:
    hint:
      nl: >
        Je middelt de kwadraten van de residuen, en dat is de MSE. Voor de MAE haal je alleen het
        minteken weg.
      en: >
        You average the squares of the residuals, which is the MSE. For the MAE you only remove the
        sign.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
  wortel-van-kwadraten:
    hint:
      nl: >
        Je berekent de RMSE. Kwadraten middelen en dan de wortel nemen is iets anders dan absolute
        waarden middelen: een uitschieter telt dan zwaarder.
      en: >
        You compute the RMSE. Averaging squares and then taking the root differs from averaging
        absolute values: an outlier then weighs more.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return (sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)) ** 0.5
  alleen-eerste-meetpaar:
    hint:
      nl: >
        Alleen het eerste meetpaar telt mee. Staat je `return` binnen de lus? Dan stopt de functie
        al in de eerste ronde.
      en: >
        Only the first pair counts. Is your `return` inside the loop? Then the function stops in the
        first round.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return abs(ys[0] - pred[0]) / len(ys)
  alleen-laatste-meetpaar:
    hint:
      nl: >
        Alleen het laatste meetpaar telt mee. Tel in de lus elke fout op bij wat je al had, en zet
        je totaal niet steeds opnieuw op 0.
      en: >
        Only the last pair counts. In the loop, add each error to what you had, and do not keep
        resetting your total to 0.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return abs(ys[-1] - pred[-1]) / len(ys)
  gesorteerd:
    hint:
      nl: >
        Je sorteert de lijsten, en daarmee raakt een doel zijn eigen voorspelling kwijt. Een
        meetpaar bestaat uit de twee waarden op dezelfde plek.
      en: >
        You sort the lists, which separates a target from its own prediction. A pair is the two
        values at the same position.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(abs(y - p) for y, p in zip(sorted(ys), sorted(pred))) / len(ys)
  alle-combinaties:
    hint:
      nl: >
        Je vergelijkt elk doel met alle voorspellingen. Een doel hoort alleen bij de voorspelling op
        dezelfde plek, dus één lus is genoeg.
      en: >
        You compare each target with all predictions. A target belongs only with the prediction at
        the same position, so one loop is enough.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(abs(y - p) for y in ys for p in pred) / len(ys)
  lengtes-niet-vergeleken:
    hint:
      nl: >
        Bij lijsten van ongelijke lengte valt er stilletjes een waarde weg, zoals bij een gewone
        `zip`. Vergelijk eerst de lengtes van `ys` en `pred`.
      en: >
        With lists of unequal length a value is quietly dropped, as plain `zip` does. First compare
        the lengths of `ys` and `pred`.
    code: |
      def mae(ys, pred):
          if len(ys) == 0:
              raise ValueError("leeg")
          return sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)
  and-voor-or:
    hint:
      nl: >
        Je geeft alleen een foutmelding als `ys` leeg is én de lengtes verschillen. Eén van de twee
        is al genoeg: gebruik `or` in plaats van `and`.
      en: >
        You raise an error only when `ys` is empty and the lengths differ too. Either one is enough:
        use `or` instead of `and`.
    code: |
      def mae(ys, pred):
          if len(ys) == 0 and len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          return sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)
  leeg-niet-afgevangen:
    hint:
      nl: >
        Bij twee lege lijsten deel je door nul. Controleer voordat je rekent of er minstens één
        meetpaar is, en geef anders een `ValueError`.
      en: >
        With two empty lists you divide by zero. Before you calculate, check that there is at least
        one pair, and raise a `ValueError` otherwise.
    code: |
      def mae(ys, pred):
          if len(ys) != len(pred):
              raise ValueError("ongelijke lengte")
          return sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)

accepted:
  - |
    import statistics
    def mae(ys, pred):
        return statistics.fmean(abs(y - p) for y, p in zip(ys, pred, strict=True))
  - |
    def mae(ys, pred):
        if len(ys) == 0 or len(ys) != len(pred):
            raise ValueError("ongeldige lengte")
        gemiddelde = 0
        for i in range(len(ys)):
            gemiddelde += abs(ys[i] - pred[i]) / len(ys)
        return gemiddelde
