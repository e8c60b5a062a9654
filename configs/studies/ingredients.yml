# What each ingredient of default.cfg gives. All but the first run without the consistency loss,
# which doubles the work, so each of the later ones is to be read against the second.
title: "The ingredients of the default recipe"
corpora: [crossner_ai]
dev_only: true
overrides: {initialize.components.fgner_tagger.consistency: 0}
models:
  default:
    overrides: {initialize.components.fgner_tagger.consistency: 2.0}
  no_consistency: {config: default}
  no_swaps: {config: default, overrides: {corpora.train.swap: 0}}
  no_lower_case: {config: default, overrides: {corpora.train.lower: 0}}
  no_factors: {config: default, overrides: {components.fgner_tagger.head.factored: false}}
  no_lift: {config: default, overrides: {components.fgner_tagger.head.rare: 0}}
  no_freezing: {config: default, overrides: {components.fgner_tagger.encoder.frozen: 0}}
