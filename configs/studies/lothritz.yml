# Table 2 of Lothritz et al. (2020): 245 runs, for GPUs. The EWNERTC dump must be in assets/.
title: "Five models on the 49 domains of EWNERTC"
# Smallest first, as in the paper's figure.
corpora: [
  ewnertc_physics, ewnertc_fashion, ewnertc_finance, ewnertc_exhibitions, ewnertc_meteorology,
  ewnertc_interests, ewnertc_measurement_unit, ewnertc_internet, ewnertc_engineering,
  ewnertc_chemistry, ewnertc_astronomy, ewnertc_automotive, ewnertc_soccer, ewnertc_opera,
  ewnertc_law, ewnertc_visual_art, ewnertc_basketball, ewnertc_computer, ewnertc_theater,
  ewnertc_symbols, ewnertc_comic_books, ewnertc_language, ewnertc_religion, ewnertc_time,
  ewnertc_royalty, ewnertc_games, ewnertc_aviation, ewnertc_medicine, ewnertc_fictional_universe,
  ewnertc_food, ewnertc_media_common, ewnertc_biology, ewnertc_travel, ewnertc_business,
  ewnertc_architecture, ewnertc_geography, ewnertc_military, ewnertc_transportation, ewnertc_award,
  ewnertc_book, ewnertc_organization, ewnertc_tv, ewnertc_sports, ewnertc_education,
  ewnertc_government, ewnertc_film, ewnertc_music, ewnertc_people, ewnertc_location
  ]
models:
  crf:
  bilstm_cnn_crf:
    overrides: {paths.vectors: en_core_web_lg}
  bert:
  roberta:
  xlnet:
seeds: [0]
published:
  source: "Lothritz et al. (2020), Table 2"
  differs: >-
    EWNERTC has no official split, and ours is our own. Their BiLSTM read GloVe vectors. Only the
    29 smallest domains are given: the other rows are not legible in our copy of the paper.
  f1:
    ewnertc_physics: {crf: 87.5, bilstm_cnn_crf: 90.9, bert: 75.0, roberta: 47.1, xlnet: 68.6}
    ewnertc_fashion: {crf: 83.6, bilstm_cnn_crf: 83.1, bert: 82.4, roberta: 81.6, xlnet: 79.7}
    ewnertc_finance: {crf: 77.6, bilstm_cnn_crf: 77.7, bert: 80.2, roberta: 81.5, xlnet: 76.4}
    ewnertc_exhibitions: {crf: 81.1, bilstm_cnn_crf: 78.5, bert: 76.0, roberta: 78.5, xlnet: 75.0}
    ewnertc_meteorology: {crf: 70.9, bilstm_cnn_crf: 75.1, bert: 76.7, roberta: 77.3, xlnet: 73.2}
    ewnertc_interests: {crf: 87.2, bilstm_cnn_crf: 87.6, bert: 87.2, roberta: 88.1, xlnet: 85.5}
    ewnertc_measurement_unit: {crf: 76.0, bilstm_cnn_crf: 79.1, bert: 80.0, roberta: 79.2, xlnet: 77.9}
    ewnertc_internet: {crf: 71.6, bilstm_cnn_crf: 70.9, bert: 71.9, roberta: 73.7, xlnet: 70.8}
    ewnertc_engineering: {crf: 72.6, bilstm_cnn_crf: 72.6, bert: 72.8, roberta: 73.2, xlnet: 69.1}
    ewnertc_chemistry: {crf: 79.7, bilstm_cnn_crf: 81.8, bert: 82.9, roberta: 81.9, xlnet: 80.8}
    ewnertc_astronomy: {crf: 79.2, bilstm_cnn_crf: 80.2, bert: 82.9, roberta: 83.1, xlnet: 81.7}
    ewnertc_automotive: {crf: 76.6, bilstm_cnn_crf: 78.4, bert: 80.3, roberta: 78.5, xlnet: 78.6}
    ewnertc_soccer: {crf: 70.2, bilstm_cnn_crf: 72.7, bert: 77.2, roberta: 76.3, xlnet: 76.3}
    ewnertc_opera: {crf: 79.8, bilstm_cnn_crf: 80.0, bert: 83.7, roberta: 83.4, xlnet: 81.9}
    ewnertc_law: {crf: 70.8, bilstm_cnn_crf: 72.7, bert: 75.4, roberta: 75.5, xlnet: 75.3}
    ewnertc_visual_art: {crf: 74.0, bilstm_cnn_crf: 73.6, bert: 74.5, roberta: 74.7, xlnet: 73.8}
    ewnertc_basketball: {crf: 81.5, bilstm_cnn_crf: 83.1, bert: 84.1, roberta: 83.9, xlnet: 83.4}
    ewnertc_computer: {crf: 73.7, bilstm_cnn_crf: 75.4, bert: 76.7, roberta: 76.1, xlnet: 75.2}
    ewnertc_theater: {crf: 68.8, bilstm_cnn_crf: 69.4, bert: 71.4, roberta: 72.2, xlnet: 69.8}
    ewnertc_symbols: {crf: 63.7, bilstm_cnn_crf: 66.4, bert: 72.5, roberta: 71.8, xlnet: 70.5}
    ewnertc_comic_books: {crf: 77.6, bilstm_cnn_crf: 77.7, bert: 81.8, roberta: 82.0, xlnet: 80.5}
    ewnertc_language: {crf: 77.0, bilstm_cnn_crf: 77.7, bert: 81.3, roberta: 80.4, xlnet: 79.3}
    ewnertc_religion: {crf: 74.7, bilstm_cnn_crf: 77.4, bert: 80.9, roberta: 79.8, xlnet: 78.9}
    ewnertc_time: {crf: 63.2, bilstm_cnn_crf: 66.2, bert: 71.9, roberta: 70.4, xlnet: 70.5}
    ewnertc_royalty: {crf: 76.2, bilstm_cnn_crf: 77.2, bert: 79.2, roberta: 78.4, xlnet: 77.9}
    ewnertc_games: {crf: 78.7, bilstm_cnn_crf: 78.3, bert: 80.1, roberta: 79.9, xlnet: 77.9}
    ewnertc_aviation: {crf: 75.1, bilstm_cnn_crf: 75.4, bert: 79.8, roberta: 78.9, xlnet: 78.2}
    ewnertc_medicine: {crf: 76.5, bilstm_cnn_crf: 77.6, bert: 79.5, roberta: 78.9, xlnet: 79.5}
    ewnertc_fictional_universe: {crf: 81.1, bilstm_cnn_crf: 81.2, bert: 84.9, roberta: 84.5, xlnet: 83.9}
