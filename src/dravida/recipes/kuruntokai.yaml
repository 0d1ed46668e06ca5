# The ten models of the Kuruntokai paper. --text_column picks the view (urai, verse or words).
# The paper's scores are on its own expert labels, so none is set beside ours here.
sets:
  kuruntokai-quick: [kuruntokai-gaussian-nb, kuruntokai-multinomial-nb, kuruntokai-logistic-regression,
                     kuruntokai-svm, kuruntokai-knn, kuruntokai-decision-tree, kuruntokai-random-forest]
  kuruntokai-paper: [kuruntokai-gaussian-nb, kuruntokai-multinomial-nb, kuruntokai-logistic-regression,
                     kuruntokai-svm, kuruntokai-knn, kuruntokai-decision-tree, kuruntokai-random-forest,
                     kuruntokai-rnn, kuruntokai-lstm, kuruntokai-mbert]
  kuruntokai-recurrent: [kuruntokai-rnn, kuruntokai-lstm]

recipes:
  # The paper does not name its features or settings for the first nine. We take word TF-IDF, scikit-learn's
  # defaults, and balanced classes where an estimator has them, since our labels are two to one.
  kuruntokai-gaussian-nb:
    description: Word TF-IDF and Gaussian naive Bayes.
    family: classic
    dataset: kuruntokai
    steps: [drop_punctuation]
    settings: {estimator: gaussian_nb}
  kuruntokai-multinomial-nb:
    description: Word TF-IDF and multinomial naive Bayes.
    extends: kuruntokai-gaussian-nb
    settings: {estimator: multinomial_nb, parameters: {alpha: 0.1, fit_prior: false}}
  kuruntokai-logistic-regression:
    description: Word TF-IDF and logistic regression.
    extends: kuruntokai-gaussian-nb
    settings: {estimator: logistic_regression, parameters: {class_weight: balanced}}
  kuruntokai-svm:
    description: Word TF-IDF and a linear SVM.
    extends: kuruntokai-logistic-regression
    settings: {estimator: svm, class_weights: balanced}
  kuruntokai-knn:
    description: Word TF-IDF and five nearest neighbours.
    extends: kuruntokai-gaussian-nb
    settings: {estimator: knn}
  kuruntokai-decision-tree:
    description: Word TF-IDF and a decision tree.
    extends: kuruntokai-logistic-regression
    settings: {estimator: decision_tree}
  kuruntokai-random-forest:
    description: Word TF-IDF and a random forest.
    extends: kuruntokai-logistic-regression
    settings: {estimator: random_forest}
  kuruntokai-rnn:
    description: Random word embeddings and a simple RNN.
    family: recurrent
    dataset: kuruntokai
    steps: [drop_punctuation]
    settings: {layer: rnn, hidden_size: 64, class_weights: balanced}
    training: {per_device_train_batch_size: 16, num_train_epochs: 15}
  kuruntokai-lstm:
    description: Random word embeddings and an LSTM.
    extends: kuruntokai-rnn
    settings: {layer: lstm}
  kuruntokai-mbert:
    description: mBERT at length 128, which cuts most urai. The paper selects on --metric accuracy.
    family: encoder
    model: google-bert/bert-base-multilingual-cased
    dataset: kuruntokai
    settings: {max_length: 128, class_weights: balanced, patience: 2}
    training: {learning_rate: 3.0e-5, per_device_train_batch_size: 16, num_train_epochs: 5}
  kuruntokai-mbert-256:
    description: mBERT at length 256.
    extends: kuruntokai-mbert
    settings: {max_length: 256}

  # Ours. Chosen by cross-validation on the training and validation poems only.
  kuruntokai-characters:
    description: Character 2–5-gram TF-IDF within words, and logistic regression.
    family: classic
    dataset: kuruntokai
    steps: [drop_punctuation]
    settings: {analyzer: char_wb, ngram_range: [2, 5], min_df: 2, sublinear_tf: true,
               parameters: {C: 0.3, class_weight: balanced}}
  kuruntokai-lexicon:
    description: Calibrated n-grams, guided by a lexicon of convention. With --natrinai, it is the ready models' recipe.
    family: poems
    dataset: kuruntokai
    steps: [drop_punctuation]
  kuruntokai-best:
    description: Our best for emotion from urai. kuruntokai-lexicon on the whole urai, averaged with it on clause ends.
    family: ensemble
    dataset: kuruntokai
    members:
      - kuruntokai-lexicon
      - {extends: kuruntokai-lexicon, steps: [clause_ends, drop_punctuation]}
  kuruntokai-best-tinai:
    description: Our best for tinai. kuruntokai-lexicon on the urai.
    extends: kuruntokai-lexicon
    label_column: tinai
