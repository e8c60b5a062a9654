# Table 2 of Lee et al. (2022). The project's command `study-lee` first merges the external data.
title: "Three Chinese encoders under a BiLSTM-CRF, with and without external data"
corpora:
  - {name: official, corpus: multiconer1_zh}
  - name: with_external
    train: corpus/multiconer1_zh_external.spacy
    dev: corpus/multiconer1_zh/dev.spacy
models:
  bert:
    config: bert_bilstm_crf
    overrides: {vars.encoder: hfl/chinese-bert-wwm-ext}
  roberta:
    config: bert_bilstm_crf
    overrides: {vars.encoder: hfl/chinese-roberta-wwm-ext-large}
  macbert:
    config: bert_bilstm_crf
    overrides: {vars.encoder: hfl/chinese-macbert-large}
metric: macro
# The paper's table is of the validation set.
dev_only: true
published:
  source: "Lee et al. (2022), Table 2, on the validation set"
  differs: >-
    They first adapted each encoder to the task's text, validation and test included. Their external
    data also has Weibo, Boson and LG.
  f1:
    official: {bert: 88.07, roberta: 87.41, macbert: 87.12}
    with_external: {bert: 86.77, roberta: 85.89, macbert: 86.76}
