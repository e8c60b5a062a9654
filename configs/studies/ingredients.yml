# What each ingredient of default.cfg gives.
title: "The ingredients of the default recipe"
corpora: [crossner_ai]
dev_only: true
models:
  default:
  no_factors: {config: default, overrides: {components.fgner_tagger.head.factored: false}}
  no_variations:
    config: default
    overrides: {corpora.train.swap: 0, corpora.train.lower: 0, corpora.train.join: 0}
  no_lift: {config: default, overrides: {components.fgner_tagger.head.rare: 0}}
