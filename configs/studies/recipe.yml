# Our recipe on CrossNER, alone and after the first stage that `spacy project run pretrain` trains.
title: "The default recipe, and the same after a first stage"
corpora: [crossner_music, crossner_politics, crossner_ai]
models:
  default:
  best:
    config: default
    overrides: {paths.start: training/first_stage/model-best}
seeds: [0, 1, 2]
published:
  source: "AdaSeq"
  differs: "XLM-R-large with a CRF; ours is RoBERTa-base."
  f1:
    crossner_music: {default: 80.41, best: 80.41}
    crossner_politics: {default: 76.56, best: 76.56}
    crossner_ai: {default: 70.22, best: 70.22}
