name: foutmaten
title:
  nl: Foutmaten
  en: Error measures
order: [mae, kwadraatscores, r2]
