title:
  nl: MSE en RMSE
  en: MSE and RMSE
signature: kwadraatscores(ys, pred)
description:
  nl: |
    `ys` bevat de doelen en `pred` de voorspellingen. Geef het paar `(mse, rmse)` terug. De MSE is de
    **gemiddelde kwadratische fout**: het gemiddelde van de kwadraten van de residuen. De RMSE is de wortel
    daarvan, en heeft dus weer dezelfde eenheid als het doel.

    $$
    \mathrm{MSE} = \frac{1}{n} \sum_{i=1}^{n} (y_i - \hat{y}_i)^2 \qquad \mathrm{RMSE} = \sqrt{\mathrm{MSE}}
    $$

    Zijn de lijsten leeg of niet even lang, geef dan een foutmelding voordat je gaat rekenen. Dat doe je
    met `raise ValueError("uitleg")`. Rond niets af.
  en: |
    `ys` holds the targets and `pred` the predictions. Return the pair `(mse, rmse)`. The MSE is the
    **mean squared error**: the mean of the squares of the residuals. The RMSE is its root, and so has the
    target's unit again.

    $$
    \mathrm{MSE} = \frac{1}{n} \sum_{i=1}^{n} (y_i - \hat{y}_i)^2 \qquad \mathrm{RMSE} = \sqrt{\mathrm{MSE}}
    $$

    If the lists are empty or differ in length, raise an error before you calculate. You do that with
    `raise ValueError("explanation")`. Round nothing.
reference: |
  def kwadraatscores(ys, pred):
      if len(ys) == 0 or len(ys) != len(pred):
          raise ValueError("ongeldige lengte")
      mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
      return mse, mse ** 0.5
list_for_tuple: tip

examples:
  - call: kwadraatscores([1, 3, 5], [2, 2, 8])
    returns: (11 / 3, (11 / 3) ** 0.5)
  - call: kwadraatscores([4, -2], [4, -2])
    returns: (0, 0)
  - call: kwadraatscores([], [])
    raises: ValueError
  - call: kwadraatscores([1, 2], [1])
    raises: ValueError

tests:
  - name: {nl: Gewone meetparen, en: Ordinary pairs}
    points: 2
    hint:
      nl: >
        Reken het voorbeeld met de hand na: kwadrateer elk residu, neem het gemiddelde, en pas
        daarna de wortel.
      en: >
        Work the example out by hand: square each residual, take the mean, and only then the root.
    cases:
      - call: kwadraatscores([100000, 100001, 100003, 100004], [100001, 100001, 100002, 100006])
      - call: kwadraatscores([250000, 310000.5, 187500], [240000, 325000, 187500])
      - call: kwadraatscores([12, 7.5, -3, 40, 12, 0], [7.5, 12, 3, 140, 12, 0])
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
  omgekeerd:
    hint:
      nl: Beide waarden kloppen, maar het paar staat omgekeerd. De MSE hoort voorop en de RMSE daarna.
      en: >
        Both values are right, but the pair is the wrong way round. The MSE comes first and the RMSE
        second.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse ** 0.5, mse
  alleen-mse:
    hint:
      nl: >
        Je MSE klopt, maar de opgave vraagt een paar: de MSE en de RMSE, met een komma ertussen.
      en: >
        Your MSE is right, but the exercise asks for a pair: the MSE and the RMSE, with a comma
        between them.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse
  alleen-rmse:
    hint:
      nl: >
        Je RMSE klopt, maar de opgave vraagt een paar: de MSE en de RMSE, met een komma ertussen.
      en: >
        Your RMSE is right, but the exercise asks for a pair: the MSE and the RMSE, with a comma
        between them.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse ** 0.5
  wortel-voor-delen:
    hint:
      nl: >
        Je MSE klopt. Voor de RMSE neem je de wortel van de kwadratensom en deel je pas daarna. De
        wortel is de laatste stap.
      en: >
        Your MSE is right. For the RMSE you take the root of the sum of squares and divide only
        then. The root is the last step.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          som = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return som / len(ys), som ** 0.5 / len(ys)
  wortel-van-som:
    hint:
      nl: >
        Je MSE klopt. Voor de RMSE neem je de wortel van de kwadratensom, maar het moet de wortel
        van het gemiddelde zijn.
      en: >
        Your MSE is right. For the RMSE you take the root of the sum of squares, but it must be the
        root of the mean.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          som = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return som / len(ys), som ** 0.5
  rmse-is-mae:
    hint:
      nl: >
        Je tweede waarde is de MAE. Een wortel per meetpaar maakt het kwadraat meteen weer ongedaan.
        Middel eerst de kwadraten en neem daarna één keer de wortel.
      en: >
        Your second value is the MAE. A root for each pair undoes the square at once. First average
        the squares, then take the root once.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)
  helft-voor-wortel:
    hint:
      nl: >
        Je tweede waarde is de helft van de MSE, en niet de wortel. Let op: `x ** 1/2` rekent Python
        uit als `(x ** 1) / 2`.
      en: >
        Your second value is half the MSE, not its root. Note that Python reads `x ** 1/2` as `(x **
        1) / 2`.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse / 2
  kwadraat-voor-wortel:
    hint:
      nl: Je tweede waarde is het kwadraat van de MSE. De RMSE is juist de wortel.
      en: Your second value is the square of the MSE. The RMSE is its root instead.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 2
  niet-gedeeld:
    hint:
      nl: >
        Je rekent met de kwadratensom. Die groeit met elk meetpaar; de MSE is het gemiddelde van de
        kwadraten.
      en: You use the sum of squares. That grows with every pair; the MSE is the mean of the squares.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          som = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return som, som ** 0.5
  gedeeld-door-n-min-1:
    hint:
      nl: Je deelt door één minder dan het aantal meetparen. Bij de MSE deel je door het aantal zelf.
      en: You divide by one less than the number of pairs. For the MSE, divide by that number itself.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / (len(ys) - 1)
          return mse, mse ** 0.5
  kwadraat-van-som:
    hint:
      nl: >
        Je kwadrateert pas na het optellen. Dan hebben de residuen elkaar al opgeheven. Kwadrateer
        elk residu apart.
      en: >
        You square only after adding up. By then the residuals have already cancelled. Square each
        residual by itself.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = (sum(ys) - sum(pred)) ** 2 / len(ys)
          return mse, mse ** 0.5
  kwadraat-van-mae:
    hint:
      nl: >
        Je kwadrateert de gemiddelde absolute fout. Voor de MSE kwadrateer je eerst elk residu, en
        middel je daarna.
      en: You square the mean absolute error. For the MSE, first square each residual, and then average.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mae = sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)
          return mae ** 2, mae
  niet-gekwadrateerd:
    hint:
      nl: Je eerste waarde is de gemiddelde absolute fout. Voor de MSE kwadrateer je elk residu.
      en: Your first value is the mean absolute error. For the MSE you square each residual.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 0.5
  haakjes-vergeten:
    hint:
      nl: Je kwadrateert alleen de voorspelling, want `**` gaat voor `-`. Zet haakjes om het hele residu.
      en: >
        You square only the prediction, because `**` comes before `-`. Put brackets around the whole
        residual.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum(y - p ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 0.5
  verschil-van-kwadraten:
    hint:
      nl: Je trekt de kwadraten van elkaar af. Bereken eerst het residu, en kwadrateer dat.
      en: You subtract the squares. First compute the residual, and square that.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum(y ** 2 - p ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 0.5
  alleen-eerste-meetpaar:
    hint:
      nl: >
        Alleen het eerste meetpaar telt mee. Staat je `return` binnen de lus? Dan stopt de functie
        al in de eerste ronde.
      en: >
        Only the first pair counts. Is your `return` inside the loop? Then the function stops in the
        first round.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = (ys[0] - pred[0]) ** 2 / len(ys)
          return mse, mse ** 0.5
  lengtes-niet-vergeleken:
    hint:
      nl: >
        Bij lijsten van ongelijke lengte valt er stilletjes een waarde weg, zoals bij een gewone
        `zip`. Vergelijk eerst de lengtes van `ys` en `pred`.
      en: >
        With lists of unequal length a value is quietly dropped, as plain `zip` does. First compare
        the lengths of `ys` and `pred`.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0:
              raise ValueError("leeg")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 0.5
  and-voor-or:
    hint:
      nl: >
        Je geeft alleen een foutmelding als `ys` leeg is én de lengtes verschillen. Eén van de twee
        is al genoeg: gebruik `or` in plaats van `and`.
      en: >
        You raise an error only when `ys` is empty and the lengths differ too. Either one is enough:
        use `or` instead of `and`.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) == 0 and len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 0.5
  leeg-niet-afgevangen:
    hint:
      nl: >
        Bij twee lege lijsten deel je door nul. Controleer voordat je rekent of er minstens één
        meetpaar is, en geef anders een `ValueError`.
      en: >
        With two empty lists you divide by zero. Before you calculate, check that there is at least
        one pair, and raise a `ValueError` otherwise.
    code: |
      def kwadraatscores(ys, pred):
          if len(ys) != len(pred):
              raise ValueError("ongelijke lengte")
          mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
          return mse, mse ** 0.5

accepted:
  - |
    import math
    def kwadraatscores(ys, pred):
        if not ys:
            raise ValueError("leeg")
        rmse = math.dist(ys, pred) / math.sqrt(len(ys))
        return rmse * rmse, rmse
  - |
    def kwadraatscores(ys, pred):
        if len(ys) == 0 or len(ys) != len(pred):
            raise ValueError("ongeldige lengte")
        kwadraten = [(ys[i] - pred[i]) ** 2 for i in range(len(ys))]
        mse = sum(kwadraten) / len(kwadraten)
        return [mse, mse ** 0.5]
