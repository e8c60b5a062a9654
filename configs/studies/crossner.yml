# The comparison of Lothritz et al. (2020) on three small domains of CrossNER, beside our recipe.
title: "Five models on three domains of CrossNER"
corpora: [crossner_music, crossner_politics, crossner_ai]
models:
  crf:
  bilstm_cnn_crf:
    # An installed pipeline with vectors, or a folder that `spacy init vectors` wrote.
    overrides: {paths.vectors: en_core_web_lg}
  bert:
  roberta:
  default:
seeds: [0]
