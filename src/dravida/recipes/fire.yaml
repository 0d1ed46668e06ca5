# The systems of the two FIRE 2021 papers. Their scores are weighted F1 on the official test files.
sets:
  char-ensembles: [char-ensemble-kannada, char-ensemble-malayalam, char-ensemble-tamil]
  encoder-votes: [bilstm-muril, bilstm-mbert, bilstm-distilbert, bilstm-xlmr, encoder-vote]
  frozen-votes: [frozen-mbert, frozen-distilbert, frozen-xlmr, frozen-vote]

recipes:
  char-svm:
    description: Character 1–6-gram TF-IDF and a linear SVM with Platt scaling.
    family: classic
    settings: {estimator: svm, analyzer: char, ngram_range: [1, 6], max_features: 50000}
  char-logistic-regression:
    description: Character 1–6-gram TF-IDF and logistic regression.
    extends: char-svm
    settings: {estimator: logistic_regression}
  char-random-forest:
    description: Character 1–6-gram TF-IDF and a random forest.
    extends: char-svm
    settings: {estimator: random_forest}
  char-ensemble-kannada:
    description: Mean probability of SVM, logistic regression and random forest on 50,000 character n-grams.
    family: ensemble
    dataset: fire2021-kannada
    members: [char-svm, char-logistic-regression, char-random-forest]
    published: {fire2021-kannada: {weighted_f1: 0.62}}
  char-ensemble-malayalam:
    description: Mean probability of SVM and logistic regression on 30,000 character n-grams.
    family: ensemble
    dataset: fire2021-malayalam
    members:
      - {extends: char-svm, settings: {max_features: 30000}}
      - {extends: char-logistic-regression, settings: {max_features: 30000}}
    published: {fire2021-malayalam: {weighted_f1: 0.73}}
  char-ensemble-tamil:
    description: Mean probability of SVM and logistic regression on 15,000 character n-grams.
    family: ensemble
    dataset: fire2021-tamil
    members:
      - {extends: char-svm, settings: {max_features: 15000}}
      - {extends: char-logistic-regression, settings: {max_features: 15000}}
    published: {fire2021-tamil: {weighted_f1: 0.62}}

  bilstm-xlmr:
    description: XLM-R base under two BiLSTMs, average and max pooling and two dense layers.
    family: encoder
    model: FacebookAI/xlm-roberta-base
    dataset: fire2021-kannada
    steps: [drop_emoji, drop_punctuation]
    # The paper's one rate, 1e-3, would wreck an unfrozen encoder, so only the head gets it. It gives no epoch count,
    # and no place for the dropout: ours is on the encoder's outputs.
    settings: {head: bilstm, head_dropout: 0.5, max_length: 200, head_learning_rate: 1.0e-3}
    training: {learning_rate: 3.0e-5, per_device_train_batch_size: 64, num_train_epochs: 8}
  bilstm-mbert:
    description: The same head on mBERT.
    extends: bilstm-xlmr
    model: google-bert/bert-base-multilingual-cased
  bilstm-distilbert:
    description: The same head on multilingual DistilBERT.
    extends: bilstm-xlmr
    model: distilbert/distilbert-base-multilingual-cased
  bilstm-muril:
    description: The same head on MuRIL.
    extends: bilstm-xlmr
    model: google/muril-base-cased
  encoder-vote:
    description: Soft vote of the four encoders. The paper gives no weights, so they are fitted on validation.
    family: ensemble
    dataset: fire2021-kannada
    members: [bilstm-muril, bilstm-mbert, bilstm-distilbert, bilstm-xlmr]
    settings: {strategy: fitted}
    published: &vote-scores
      fire2021-tamil: {weighted_f1: 0.626}
      fire2021-malayalam: {weighted_f1: 0.708}
      fire2021-kannada: {weighted_f1: 0.609}

  frozen-xlmr:
    description: bilstm-xlmr with the encoder frozen and its outputs cached. The paper fine-tunes it.
    extends: bilstm-xlmr
    settings: &frozen {frozen: true, class_weights: sqrt}
    training: &short {num_train_epochs: 5}
  frozen-mbert:
    description: bilstm-mbert, frozen.
    extends: bilstm-mbert
    settings: *frozen
    training: *short
  frozen-distilbert:
    description: bilstm-distilbert, frozen.
    extends: bilstm-distilbert
    settings: *frozen
    training: *short
  frozen-vote:
    description: Soft vote of three frozen encoders, without MuRIL. Minutes on a CPU, and a deviation from the paper.
    extends: encoder-vote
    members: [frozen-mbert, frozen-distilbert, frozen-xlmr]
    published: *vote-scores
