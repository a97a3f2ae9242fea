title:
  nl: R²
  en: R²
signature: r2(ys, pred)
description:
  nl: |
    `ys` bevat de doelen en `pred` de voorspellingen. **R²** vergelijkt het model met een referentie die
    altijd het gemiddelde van de doelen voorspelt. SSE is de kwadratensom van de residuen. SST is de
    kwadratensom van de afstanden van de doelen tot hun eigen gemiddelde.

    $$
    R^2 = 1 - \frac{\mathrm{SSE}}{\mathrm{SST}} = 1 - \frac{\sum (y_i - \hat{y}_i)^2}{\sum (y_i - \bar{y})^2}
    $$

    Een perfect model scoort 1 en de referentie scoort 0. Een model dat het slechter doet, scoort
    negatief. Zijn alle doelen gelijk, dan bestaat R² niet: geef dan `None` terug, ook als de voorspelling
    perfect is.

    Zijn de lijsten leeg of niet even lang, geef dan een foutmelding voordat je gaat rekenen. Dat doe je
    met `raise ValueError("uitleg")`. Rond niets af.
  en: |
    `ys` holds the targets and `pred` the predictions. **R²** compares the model with a baseline that
    always predicts the mean of the targets. SSE is the sum of the squared residuals. SST is the sum of the
    squared distances of the targets from their own mean.

    $$
    R^2 = 1 - \frac{\mathrm{SSE}}{\mathrm{SST}} = 1 - \frac{\sum (y_i - \hat{y}_i)^2}{\sum (y_i - \bar{y})^2}
    $$

    A perfect model scores 1 and the baseline scores 0. A model that does worse scores below zero. When
    all targets are equal, R² does not exist: return `None` then, even for a perfect prediction.

    If the lists are empty or differ in length, raise an error before you calculate. You do that with
    `raise ValueError("explanation")`. Round nothing.
reference: |
  def r2(ys, pred):
      if len(ys) == 0 or len(ys) != len(pred):
          raise ValueError("ongeldige lengte")
      if len(set(ys)) == 1:
          return None
      gemiddelde = sum(ys) / len(ys)
      sst = sum((y - gemiddelde) ** 2 for y in ys)
      sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
      return 1 - sse / sst

examples:
  - call: r2([1, 3, 5], [2, 2, 8])
    returns: -0.375
  - call: r2([1, 3, 5], [1, 3, 5])
    returns: 1
  - call: r2([1, 3, 5], [3, 3, 3])
    returns: 0
  - call: r2([3, 3, 3], [3, 3, 3])
    returns: None
  - call: r2([], [])
    raises: ValueError
  - call: r2([1, 2], [1])
    raises: ValueError

tests:
  - name: {nl: Gewone meetparen, en: Ordinary pairs}
    points: 2
    hint:
      nl: Reken SSE en SST van het voorbeeld met de hand uit, en vergelijk ze met wat je code berekent.
      en: Work out the example's SSE and SST by hand, and compare them with what your code computes.
    cases:
      - call: r2([100000, 100001, 100003, 100004], [100001, 100001, 100002, 100006])
      - call: r2([250000, 310000.5, 187500], [240000, 325000, 187500])
      - call: r2([12, 7.5, -3, 40, 12, 0], [7.5, 12, 3, 140, 12, 0])
    given:
      n: integers(2, 30)
      ys: lists(numbers(-100, 100), size=n)
      pred: lists(numbers(-100, 100), size=n)
    where: len(set(ys)) > 1
    inputs: 500
  - name: {nl: Lange lijsten, en: Long lists}
    points: 0.5
    given:
      n: integers(260, 320)
      ys: lists(numbers(-100, 100), size=n)
      pred: lists(numbers(-100, 100), size=n)
    where: len(set(ys)) > 1
    inputs: 3
  - name: {nl: Alle doelen gelijk, en: All targets equal}
    hint:
      nl: Als alle doelen gelijk zijn, is SST nul. Geef dan `None` terug, wat de voorspellingen ook zijn.
      en: When all targets are equal, SST is zero. Return `None` then, whatever the predictions are.
    cases:
      - call: r2([6, 6, 6], [5, 6, 8])
        returns: None
    given:
      # With these lengths, every way of averaging is exact, so that `sst == 0` holds.
      n: sampled_from([1, 2, 4, 8])
      doel: numbers(-100, 100)
      ys: just([doel] * n)
      pred: just(ys) | lists(numbers(-100, 100), size=n)
    inputs: 50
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
  - name: {nl: Afrondfouten, en: Rounding errors}
    points: 0
    hint:
      nl: >
        Een computer slaat 0,1 niet precies op. Daardoor kan SST net geen nul zijn terwijl alle
        doelen gelijk zijn. Het is veiliger om de doelen zelf met elkaar te vergelijken.
      en: >
        A computer does not store 0.1 exactly, so SST can be just above zero although all targets
        are equal. It is safer to compare the targets themselves.
    given:
      ys: just([0.1] * 3)
      pred: just([0, 0, 0])

mistakes:
  afgekapt-op-nul:
    hint:
      nl: >
        Je maakt van een negatieve R² een 0. R² mag negatief zijn: het model doet het dan slechter
        dan de referentie, die altijd het gemiddelde voorspelt. Dat wil je juist kunnen zien.
      en: >
        You turn a negative R² into 0. R² may be negative: the model is then worse than the
        baseline, which always predicts the mean. That is just what you want to see.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return max(0, 1 - sse / sst)
  minteken-weggehaald:
    hint:
      nl: >
        Je maakt een negatieve R² positief. Het minteken hoort erbij: het zegt dat het model
        slechter is dan de referentie.
      en: >
        You make a negative R² positive. The sign belongs there: it says that the model is worse
        than the baseline.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return abs(1 - sse / sst)
  percentage:
    hint:
      nl: >
        Je vermenigvuldigt met 100, maar R² is geen percentage. Een perfect model scoort 1, en naar
        beneden is er geen grens.
      en: >
        You multiply by 100, but R² is no percentage. A perfect model scores 1, and there is no
        lower bound.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 100 * (1 - sse / sst)
  alleen-de-verhouding:
    hint:
      nl: >
        Je geeft SSE / SST terug: het deel van de fout dat overblijft. Een perfect model scoort dan
        0, terwijl R² dan 1 hoort te zijn.
      en: >
        You return SSE / SST: the share of the error that remains. A perfect model then scores 0,
        while R² should be 1.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return sse / sst
  sse-en-sst-verwisseld:
    hint:
      nl: >
        Je deelt SST door SSE. De fout van het model hoort boven de streep, en die van de referentie
        eronder.
      en: You divide SST by SSE. The model's error belongs above the line, and the baseline's below it.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sst / sse
  haakjes-verkeerd:
    hint:
      nl: Je trekt SSE eerst van 1 af en deelt daarna. Deel eerst SSE door SST.
      en: You subtract SSE from 1 first and divide afterwards. First divide SSE by SST.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return (1 - sse) / sst
  gemiddelde-van-pred:
    hint:
      nl: >
        Je berekent SST met het gemiddelde van de voorspellingen. De referentie hangt niet van het
        model af: gebruik het gemiddelde van de doelen.
      en: >
        You compute SST with the mean of the predictions. The baseline does not depend on the model:
        use the mean of the targets.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(pred) / len(pred)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  gemiddelde-van-pred-overal:
    hint:
      nl: >
        Je berekent SST met het gemiddelde van de voorspellingen. De referentie hangt niet van het
        model af: gebruik het gemiddelde van de doelen.
      en: >
        You compute SST with the mean of the predictions. The baseline does not depend on the model:
        use the mean of the targets.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          gemiddelde = sum(pred) / len(pred)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst if sst else None
  sst-van-pred:
    hint:
      nl: Je SST meet hoe ver de voorspellingen van het gemiddelde liggen. Het moet gaan over de doelen.
      en: Your SST measures how far the predictions lie from the mean. It must be about the targets.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          gemiddelde = sum(ys) / len(ys)
          sst = sum((p - gemiddelde) ** 2 for p in pred)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst if sst else None
  mse-voor-sse:
    hint:
      nl: >
        Je deelt de MSE, een gemiddelde, door SST, een som. Gebruik boven en onder de streep een
        kwadratensom.
      en: You divide the MSE, a mean, by SST, a sum. Use a sum of squares both above and below the line.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / len(ys) / sst
  variantie-voor-sst:
    hint:
      nl: >
        Je deelt SST door het aantal meetparen, maar SSE niet. Gebruik boven en onder de streep een
        kwadratensom.
      en: >
        You divide SST by the number of pairs, but not SSE. Use a sum of squares both above and
        below the line.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / (sst / len(ys))
  absolute-fouten:
    hint:
      nl: Je telt absolute fouten op. SSE en SST zijn allebei sommen van kwadraten.
      en: You add up absolute errors. SSE and SST are both sums of squares.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum(abs(y - gemiddelde) for y in ys)
          sse = sum(abs(y - p) for y, p in zip(ys, pred))
          return 1 - sse / sst
  sst-nul-niet-afgevangen:
    hint:
      nl: >
        Als alle doelen gelijk zijn, is SST nul en deel je door nul. R² bestaat dan niet: geef
        `None` terug.
      en: >
        When all targets are equal, SST is zero and you divide by zero. R² does not exist then:
        return `None`.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  nul-voor-none:
    hint:
      nl: >
        Bij gelijke doelen geef je 0 terug, maar 0 betekent ‘even goed als de referentie’. R²
        bestaat dan niet: geef `None` terug.
      en: >
        For equal targets you return 0, but 0 means ‘as good as the baseline’. R² does not exist
        then: return `None`.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return 0
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  sklearn-conventie:
    hint:
      nl: >
        Bij gelijke doelen geef je 1 of 0 terug, zoals scikit-learn doet. In deze opgave bestaat R²
        dan niet: geef `None` terug.
      en: >
        For equal targets you return 1 or 0, as scikit-learn does. In this exercise R² does not
        exist then: return `None`.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return 1.0 if ys == pred else 0.0
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  perfect-eerst:
    hint:
      nl: >
        Bij een perfecte voorspelling geef je 1 terug, ook als alle doelen gelijk zijn. Dan is SST
        nul en bestaat R² niet. Controleer dat eerst.
      en: >
        For a perfect prediction you return 1, even when all targets are equal. SST is zero then,
        and R² does not exist. Check that first.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if ys == pred:
              return 1
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  none-bij-perfect:
    hint:
      nl: >
        Je geeft ook `None` terug bij een perfecte voorspelling. Een SSE van nul is geen probleem;
        alleen bij een SST van nul bestaat R² niet.
      en: >
        You also return `None` for a perfect prediction. An SSE of zero is no problem; only an SST
        of zero leaves R² undefined.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 or len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1 or ys == pred:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  lengtes-niet-vergeleken:
    hint:
      nl: >
        Bij lijsten van ongelijke lengte valt er stilletjes een waarde weg, zoals bij een gewone
        `zip`. Vergelijk eerst de lengtes van `ys` en `pred`.
      en: >
        With lists of unequal length a value is quietly dropped, as plain `zip` does. First compare
        the lengths of `ys` and `pred`.
    code: |
      def r2(ys, pred):
          if len(ys) == 0:
              raise ValueError("leeg")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  and-voor-or:
    hint:
      nl: >
        Je geeft alleen een foutmelding als `ys` leeg is én de lengtes verschillen. Eén van de twee
        is al genoeg: gebruik `or` in plaats van `and`.
      en: >
        You raise an error only when `ys` is empty and the lengths differ too. Either one is enough:
        use `or` instead of `and`.
    code: |
      def r2(ys, pred):
          if len(ys) == 0 and len(ys) != len(pred):
              raise ValueError("ongeldige lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst
  leeg-niet-afgevangen:
    hint:
      nl: >
        Bij twee lege lijsten deel je door nul. Controleer voordat je rekent of er minstens één
        meetpaar is, en geef anders een `ValueError`.
      en: >
        With two empty lists you divide by zero. Before you calculate, check that there is at least
        one pair, and raise a `ValueError` otherwise.
    code: |
      def r2(ys, pred):
          if len(ys) != len(pred):
              raise ValueError("ongelijke lengte")
          if len(set(ys)) == 1:
              return None
          gemiddelde = sum(ys) / len(ys)
          sst = sum((y - gemiddelde) ** 2 for y in ys)
          sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
          return 1 - sse / sst

accepted:
  - |
    def r2(ys, pred):
        if len(ys) == 0 or len(ys) != len(pred):
            raise ValueError("ongeldige lengte")
        gemiddelde = sum(ys) / len(ys)
        sse = sst = 0
        for i in range(len(ys)):
            sse += (ys[i] - pred[i]) ** 2
            sst += (ys[i] - gemiddelde) ** 2
        if sst == 0:
            return None
        return (sst - sse) / sst
  - |
    import statistics
    def r2(ys, pred):
        mse = statistics.fmean((y - p) ** 2 for y, p in zip(ys, pred, strict=True))
        variantie = statistics.pvariance(ys)
        return 1 - mse / variantie if variantie else None
