# The results by language of Luoma and Pyysalo (2020), over their grid: 2,592 runs, for GPUs.
title: "Cross-sentence context in five languages"
corpora:
  - name: english
    corpus: conll2003_en
    overrides: {vars.encoder: google-bert/bert-large-cased-whole-word-masking}
  - name: dutch
    corpus: conll2002_nl
    overrides: {vars.encoder: GroNLP/bert-base-dutch-cased}
  - name: finnish
    corpus: turku_ner
    overrides: {vars.encoder: TurkuNLP/bert-base-finnish-cased-v1}
  - name: german
    corpus: conll2003_de
    overrides: {vars.encoder: google-bert/bert-base-german-cased}
  - name: spanish
    corpus: conll2002_es
    overrides: {vars.encoder: dccuchile/bert-base-spanish-wwm-cased}
  - name: spanish_mbert
    corpus: conll2002_es
    overrides: {vars.encoder: google-bert/bert-base-multilingual-cased}
overrides: {vars.minutes: 0}
grid:
  vars.rate: [2e-5, 3e-5, 5e-5]
models:
  single:
    config: bert
    grid: {vars.batch: [2, 4, 8, 16], vars.epochs: [1, 2, 3, 4]}
  first:
    config: cmv
    overrides: {corpora.train.per_sentence: true, components.fgner_cmv.mode: first}
    # The paper counts windows, of some 20 sentences each; we count sentences.
    grid: &windows {vars.batch: [40, 80, 160, 320], vars.epochs: [20, 40, 60, 80]}
  cmv:
    overrides: {corpora.train.per_sentence: true, components.fgner_cmv.mode: cmv}
    grid: *windows
seeds: [0, 1, 2]
published:
  source: "Luoma and Pyysalo (2020), trained on train alone"
  differs: >-
    The figures are from slides on the paper. Its Finnish data is two corpora, ours one of them.
    Our heads, tag scheme and schedule differ.
  f1:
    english: {single: 91.70, first: 93.44, cmv: 93.42}
    dutch: {single: 91.53, first: 93.21, cmv: 93.19}
    finnish: {single: 91.42, first: 93.39, cmv: 93.66}
    german: {single: 83.64, first: 85.21, cmv: 85.63}
    spanish: {single: 87.66, first: 87.06, cmv: 87.89}
    spanish_mbert: {single: 87.50, first: 87.40, cmv: 87.95}
