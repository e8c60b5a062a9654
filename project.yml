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
  rate: ""
  batch: ""
  seed: ""
  # For the configs that take them: word vectors, and ELMo's two files.
  vectors: ""
  elmo_options: ""
  elmo_weights: ""
  # A trained pipeline, of any types, to start from.
  start: ""
  # For `best`: the open corpus of its first stage, and that stage's budget.
  first_corpus: "fewnerd"
  first_minutes: 16
  # The most words that the baseline trains on; 0 for all.
  baseline_words: 1000000
  # For knowledge.cfg: a glossary, or a folder that `fgner index` wrote.
  knowledge: "corpus/sample/glossary.csv"
  # The three members of `system`; the first gets a CRF head.
  encoder1: "google-bert/bert-base-cased"
  encoder2: "FacebookAI/roberta-base"
  encoder3: "microsoft/deberta-v3-base"
  # For the benchmarks: any files that `fgner convert` reads, and trained pipelines.
  data: "corpus/sample/train.txt"
  dev: "corpus/sample/dev.txt"
  test: "corpus/sample/test.txt"
  model: "training/sample_music/default/model-best"
  informed: "training/sample_music/knowledge/model-best"
  # Options for the studies, such as "--dry-run" or "--ray auto".
  study: ""
  # What each training step passes on.
  forwarded: >-
    --vars.epochs '${vars.epochs}' --vars.minutes '${vars.minutes}' --vars.rate '${vars.rate}'
    --vars.batch '${vars.batch}' --system.seed '${vars.seed}' --paths.vectors '${vars.vectors}'
    --paths.elmo_options '${vars.elmo_options}' --paths.elmo_weights '${vars.elmo_weights}'
    --paths.knowledge '${vars.knowledge}' --paths.start '${vars.start}'

directories: ["assets"]

workflows:
  all: [convert, baseline, train, evaluate, package, install, show]
  best: [convert, pretrain, train-best, evaluate-best, package-best, install, show]
  compare: [convert, baseline, train, train-knowledge, compare-table]
  system: [convert, train-member1, train-member2, train-member3, system-table]
  context: [convert, train-cmv, context-table]

commands:
  - name: convert
    help: "Convert every corpus in assets/ that has changed, and choose one"
    script:
      - >-
        python -m spacy_fgner step convert "--corpus=${vars.corpus}" "--domain=${vars.domain}"
        "--dump=${vars.dump}" "--lang=${vars.lang}"

  - name: baseline
    help: "Train the feature CRF, to compare with"
    script: ["python -m spacy_fgner step train crf --name crf_baseline --corpora.train.max_words ${vars.baseline_words}"]
    deps: [".steps/corpus.json", "configs/crf.cfg"]
    outputs: [".steps/train-crf_baseline.json"]

  - name: train
    help: "Train the chosen config into training/CORPUS/CONFIG/"
    script:
      - >-
        python -m spacy_fgner step train "${vars.config}" --vars.encoder "${vars.encoder}"
        ${vars.forwarded}
    deps: [".steps/corpus.json", "configs/${vars.config}.cfg"]
    outputs: [".steps/train-${vars.config}.json"]

  - name: evaluate
    help: "Score the model and the baseline on the test split, into metrics/CORPUS/"
    script: ['python -m spacy_fgner step evaluate crf_baseline "${vars.config}"']
    deps: [".steps/train-crf_baseline.json", ".steps/train-${vars.config}.json"]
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

  - name: pretrain
    help: "Train the first stage of `best`, once, on an open corpus"
    script:
      - >-
        python -m spacy_fgner step pretrain "${vars.first_corpus}" --vars.encoder "${vars.encoder}"
        --vars.epochs 1 --vars.minutes ${vars.first_minutes} --vars.rate 0.0001
        --corpora.train.swap 0.1
    deps: ["configs/default.cfg"]
    outputs: [".steps/train-first_stage.json"]

  - name: train-best
    help: "Train on the chosen corpus, starting from the first stage"
    script:
      - >-
        python -m spacy_fgner step train default --name best ${vars.forwarded}
        --paths.start training/first_stage/model-best
    deps: [".steps/corpus.json", ".steps/train-first_stage.json", "configs/default.cfg"]
    outputs: [".steps/train-best.json"]

  - name: evaluate-best
    help: "Score the model of `best` on the test split"
    script: ["python -m spacy_fgner step evaluate best"]

  - name: package-best
    help: "Make the wheel fgner_CORPUS of it"
    script: ["python -m spacy_fgner step package best"]

  - name: train-knowledge
    help: "Train a tagger that reads retrieved passages"
    script:
      - >-
        python -m spacy_fgner step train knowledge --vars.encoder "${vars.encoder}"
        ${vars.forwarded}
    deps: [".steps/corpus.json", "configs/knowledge.cfg", "${vars.knowledge}"]
    outputs: [".steps/train-knowledge.json"]

  - name: compare-table
    help: "One table: the CRF, the tagger, CMV where there are documents, knowledge, and their vote"
    script:
      - python -m spacy_fgner step compare crf_baseline "${vars.config}" knowledge --context-on "${vars.config}"
    deps: [".steps/train-crf_baseline.json", ".steps/train-${vars.config}.json", ".steps/train-knowledge.json"]
    outputs: [".steps/evaluate-compare.json"]

  - name: train-member1
    help: "Train member 1 of the system of Martin et al."
    script:
      - >-
        python -m spacy_fgner step train knowledge --name member1 --vars.encoder "${vars.encoder1}"
        ${vars.forwarded}
        --components.fgner_tagger.head.@architectures spacy_fgner.CRFHead.v1
    deps: [".steps/corpus.json", "configs/knowledge.cfg", "${vars.knowledge}"]
    outputs: [".steps/train-member1.json"]

  - name: train-member2
    help: "Train member 2 of the system of Martin et al."
    script:
      - >-
        python -m spacy_fgner step train knowledge --name member2 --vars.encoder "${vars.encoder2}"
        ${vars.forwarded}
    deps: [".steps/corpus.json", "configs/knowledge.cfg", "${vars.knowledge}"]
    outputs: [".steps/train-member2.json"]

  - name: train-member3
    help: "Train member 3 of the system of Martin et al."
    script:
      - >-
        python -m spacy_fgner step train knowledge --name member3 --vars.encoder "${vars.encoder3}"
        ${vars.forwarded}
    deps: [".steps/corpus.json", "configs/knowledge.cfg", "${vars.knowledge}"]
    outputs: [".steps/train-member3.json"]

  - name: system-table
    help: "Score the three members and their vote"
    script: ["python -m spacy_fgner step compare member1 member2 member3 --table system"]
    deps: [".steps/train-member1.json", ".steps/train-member2.json", ".steps/train-member3.json"]
    outputs: [".steps/evaluate-system.json"]

  - name: train-cmv
    help: "Train a tagger on long windows, with the context vote"
    script:
      - python -m spacy_fgner step require-documents
      - >-
        python -m spacy_fgner step train cmv --vars.encoder "${vars.encoder}"
        ${vars.forwarded}
    deps: [".steps/corpus.json", "configs/cmv.cfg"]
    outputs: [".steps/train-cmv.json"]

  - name: context-table
    help: "The table of context modes, and F1 by position in the window, on the dev split"
    script: ["python -m spacy_fgner step context-table cmv"]

  - name: study-sample
    help: "A small study on the bundled sample, with no download"
    script: ["python -m spacy_fgner study configs/studies/sample.yml ${vars.study}"]

  - name: study-crossner
    help: "Five models on three domains of CrossNER"
    script: ["python -m spacy_fgner study configs/studies/crossner.yml ${vars.study}"]

  - name: study-recipe
    help: "default and best on CrossNER, with three seeds; run pretrain first"
    script: ["python -m spacy_fgner study configs/studies/recipe.yml ${vars.study}"]

  - name: study-ingredients
    help: "What each ingredient of default.cfg gives, on dev"
    script: ["python -m spacy_fgner study configs/studies/ingredients.yml ${vars.study}"]

  - name: study-lothritz
    help: "Lothritz et al.: five models on the 49 domains of EWNERTC"
    script: ["python -m spacy_fgner study configs/studies/lothritz.yml ${vars.study}"]

  - name: study-luoma
    help: "Luoma and Pyysalo: context in five languages, over their grid"
    script: ["python -m spacy_fgner study configs/studies/luoma.yml ${vars.study}"]

  - name: study-martin
    help: "Martin et al.: three encoders with retrieved passages"
    script: ["python -m spacy_fgner study configs/studies/martin.yml ${vars.study}"]

  - name: study-guerrero
    help: "Guerrero et al.: BERT and BioBERT on six biomedical corpora"
    script: ["python -m spacy_fgner study configs/studies/guerrero.yml ${vars.study}"]

  - name: study-lee
    help: "Lee et al.: three Chinese encoders, with and without external data"
    script:
      - python -m spacy_fgner corpus multiconer1_zh msra peoples_daily cluener
      - >-
        python -m spacy_fgner merge corpus/multiconer1_zh/train.spacy corpus/msra/train.spacy
        corpus/peoples_daily/train.spacy corpus/cluener/train.spacy --plain
        --map book=CW,game=CW,movie=CW --types PER,LOC,GRP,CORP,PROD,CW
        -o corpus/multiconer1_zh_external.spacy
      - python -m spacy_fgner study configs/studies/lee.yml ${vars.study}

  - name: benchmark-workers
    help: "Throughput of a study and of tagging, with one Ray worker and with two"
    script: ['python scripts/benchmark_workers.py "${vars.data}" "${vars.dev}"']

  - name: benchmark-speed
    help: "Every component beside stock spaCy, transformers and OpenVINO; needs the benchmark extra"
    script: ['python scripts/benchmark_speed.py all "${vars.data}"']

  - name: speed-chart
    help: "F1 against speed for a trained model and its peers; needs the benchmark extra"
    script: ['python scripts/speed_chart.py "${vars.test}" "default=${vars.model}"']

  - name: raw-text
    help: "A model's F1 on pre-split sentences and on the same text in paragraphs"
    script: ['python scripts/raw_text.py "${vars.model}" "${vars.data}"']

  - name: benchmark-crf
    help: "The feature CRF beside sklearn-crfsuite"
    script: ['python scripts/benchmark_crf.py "${vars.data}" "${vars.dev}"']

  - name: benchmark-nested
    help: "Both nested decoders beside stock spancat"
    script: ['python scripts/benchmark_nested.py "${vars.data}" "${vars.dev}" "${vars.test}"']

  - name: benchmark-convert
    help: "fgner convert beside spacy convert"
    script: ["python scripts/benchmark_convert.py"]

  - name: benchmark-dump
    help: "Time and memory on a generated dump of EWNERTC's size"
    script: ["python scripts/benchmark_dump.py"]

  - name: benchmark-index
    help: "Indexing and retrieval speed"
    script: ['python scripts/benchmark_index.py "${vars.knowledge}" "${vars.data}"']

  - name: knowledge-gain
    help: "What knowledge gives a model trained on data, over one without"
    script:
      - >-
        python scripts/knowledge_gain.py "${vars.model}" "${vars.informed}" "${vars.knowledge}"
        "${vars.data}" "${vars.test}"

  - name: picture
    help: "Draw a few sentences as a model tags them, into docs/figures/tagged.png"
    script: ['python scripts/picture.py "${vars.model}"']
