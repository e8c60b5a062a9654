# BioBERT's table of NER results, as the survey of Guerrero et al. on BERT and ELMo shows it.
title: "BERT and BioBERT on six biomedical corpora"
corpora: [ncbi_disease, bc5cdr_disease, bc5cdr_chemical, bc2gm, jnlpba, linnaeus]
overrides: {vars.epochs: 20}
models:
  bert:
  biobert:
    config: bert
    overrides: {vars.encoder: dmis-lab/biobert-v1.1}
seeds: [0]
published:
  source: "the BioBERT paper, for BERT and BioBERT v1.1, as Guerrero et al. show it"
  differs: "Our rate and batch are those of bert.cfg, and our copies of the corpora may differ."
  f1:
    ncbi_disease: {bert: 85.63, biobert: 89.71}
    bc5cdr_disease: {bert: 82.41, biobert: 87.15}
    bc5cdr_chemical: {bert: 91.16, biobert: 93.47}
    bc2gm: {bert: 81.79, biobert: 84.72}
    jnlpba: {bert: 74.94, biobert: 77.49}
    linnaeus: {bert: 87.60, biobert: 88.24}
