title: "spacy-fgner: fine-grained named entity recognition"
description: >-
  `all` converts the corpora in assets/, trains on the chosen one, evaluates, packages and installs
  the model. Set a variable like this: `python -m spacy project run all . --vars.domain film`.

vars:
  # auto: the EWNERTC dump if it is in assets/, else the bundled sample.
  # Or a name that `fgner corpus` lists, or your own file or folder.
  corpus: "auto"
  # Which domain of EWNERTC, and a part of the name of its dump if not the usual one.
  domain: "music"
  dump: ""
  # The language of your own files; by default English, or Chinese if they are.
  lang: ""
  # A file of configs/. The variables below override it; empty, they leave it as it is.
  config: "default"
  encoder: ""
  epochs: ""
  # The budget of work, in minutes of two cores or of one GPU; 0 lifts it.
  minutes: ""
  seed: ""
  # The most words that the baseline trains on; 0 for all.
  baseline_words: 1000000

directories: ["assets"]

workflows:
  all: [convert, baseline, train, evaluate, package, install, show]

commands:
  - name: convert
    help: "Convert every corpus in assets/ that has changed, and choose one"
    script:
      - >-
        python -m spacy_fgner step convert "--corpus=${vars.corpus}" "--domain=${vars.domain}"
        "--dump=${vars.dump}" "--lang=${vars.lang}"

  - name: baseline
    help: "Train the feature CRF, to compare with"
    script: ["python -m spacy_fgner step train crf --corpora.train.max_words ${vars.baseline_words}"]
    deps: [".steps/corpus.json", "configs/crf.cfg"]
    outputs: [".steps/train-crf.json"]

  - name: train
    help: "Train the chosen config into training/CORPUS/CONFIG/"
    script:
      - >-
        python -m spacy_fgner step train "${vars.config}" --vars.encoder "${vars.encoder}"
        --vars.epochs "${vars.epochs}" --vars.minutes "${vars.minutes}" --system.seed "${vars.seed}"
    deps: [".steps/corpus.json", "configs/${vars.config}.cfg"]
    outputs: [".steps/train-${vars.config}.json"]

  - name: evaluate
    help: "Score the model and the baseline on the test split, into metrics/CORPUS/"
    script: ['python -m spacy_fgner step evaluate crf "${vars.config}"']
    deps: [".steps/train-crf.json", ".steps/train-${vars.config}.json"]
    outputs: [".steps/evaluate-${vars.config}.json"]

  - name: package
    help: "Make the wheel fgner_CORPUS in packages/"
    script: ['python -m spacy_fgner step package "${vars.config}"']
    deps: [".steps/train-${vars.config}.json"]
    outputs: [".steps/package.json"]

  - name: install
    help: "Install that wheel"
    script: ["python -m spacy_fgner step install"]

  - name: show
    help: "Tag a few sentences with the installed model"
    script: ["python -m spacy_fgner step show"]
