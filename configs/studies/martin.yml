# The single models in Table 1 of Martin et al. (2023). The project's `system` makes their vote.
# First index Wikipedia: fgner index DUMP -o assets/wikipedia-index
title: "Three encoders with retrieved passages, on MultiCoNER II English"
corpora: [multiconer2_en]
overrides: {paths.knowledge: assets/wikipedia-index, vars.rate: 2e-5, vars.minutes: 0}
models:
  bert_crf:
    config: knowledge
    overrides:
      vars.encoder: google-bert/bert-base-cased
      vars.epochs: 5
      components.fgner_tagger.head.@architectures: spacy_fgner.CRFHead.v1
  roberta:
    config: knowledge
    overrides: {vars.encoder: FacebookAI/roberta-base, vars.epochs: 10}
  deberta:
    config: knowledge
    overrides: {vars.encoder: microsoft/deberta-v3-base, vars.epochs: 5}
metric: macro
# The paper's table is of the validation set.
dev_only: true
published:
  source: "Martin et al. (2023), Table 1, on the validation set"
  differs: "They searched with Elasticsearch, and do not say the size of their encoders. Ours have the head and the schedule of knowledge.cfg."
  f1:
    multiconer2_en: {bert_crf: 74.3, roberta: 75.8, deberta: 78.1}
