# A small study on the bundled sample. It downloads nothing.
title: "Two models on the bundled sample"
corpora:
  - sample_music
  - {name: sample_200, corpus: sample_music, limit: 200}
models:
  crf:
    grid: {vars.c1: [0.05, 0.4], components.fgner_crf.window: [1, 2]}
    # Its training has no chance in it.
    seeds: [0]
  bilstm_cnn_crf:
    overrides: {vars.epochs: 15, vars.batch: 4, vars.rate: 0.005}
seeds: [0, 1]
keep: best
