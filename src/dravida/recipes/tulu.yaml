# The systems of the Tulu sentiment paper. Its scores are macro F1 on the shared task's test file.
sets:
  tulu-tfidf: [tulu-logistic-regression, tulu-random-forest, tulu-svm, tulu-tfidf-vote,
               tulu-mlp-small, tulu-mlp-medium, tulu-mlp-large, tulu-mlp-deep, tulu-mlp-vote]
  tulu-recurrent: [tulu-rnn, tulu-gru, tulu-lstm, tulu-birnn, tulu-bilstm,
                   tulu-bilstm-attention, tulu-bigru-attention, tulu-cnn]
  tulu-rules: [tulu-xlmr, zero-shot, tulu-voting, tulu-confidence, tulu-weighted, tulu-dynamic, tulu-threshold]
  tulu-encoders: [tulu-xlmr-auxiliary, tulu-xlmr-seed-average, tulu-xlmr-deep-head, tulu-distilbert-joint]

recipes:
  tulu-logistic-regression:
    description: Word TF-IDF and logistic regression.
    family: classic
    dataset: tulu2025
    steps: [drop_urls, drop_emails, drop_hashtags, drop_mentions, drop_digits, name_emoji, nfkc, lowercase,
            shorten_runs, unify_spellings, mark_negation, mark_sentiment]
    # Whole words: scikit-learn's default tokens break Indic words at their vowel signs.
    settings: {estimator: logistic_regression, analyzer: word, ngram_range: [1, 2], min_df: 2, max_df: 0.9,
               max_features: 15000, parameters: {C: 1.0, class_weight: balanced}}
    published: {tulu2025: {macro_f1: 0.56}}
  tulu-random-forest:
    description: Word TF-IDF and a random forest.
    extends: tulu-logistic-regression
    settings: {estimator: random_forest, parameters: {n_estimators: 200, max_depth: 20, class_weight: balanced}}
    published: {tulu2025: {macro_f1: 0.46}}
  tulu-svm:
    description: Word TF-IDF and a linear SVM with Platt scaling.
    extends: tulu-logistic-regression
    settings: {estimator: svm}
    published: {tulu2025: {macro_f1: 0.56}}
  tulu-tfidf-vote:
    description: Soft vote of logistic regression, random forest and SVM.
    family: ensemble
    dataset: tulu2025
    members: [tulu-logistic-regression, tulu-random-forest, tulu-svm]
    published: {tulu2025: {macro_f1: 0.55}}

  tulu-mlp-small:
    description: Word TF-IDF and an MLP (100, 50).
    extends: tulu-logistic-regression
    # scikit-learn's MLP has no dropout; L2 stands in, at the best of 0.01, 0.3 and 3 on validation.
    settings: {estimator: mlp, parameters: {hidden_layer_sizes: [100, 50], alpha: 0.3}}
    published: {tulu2025: {macro_f1: 0.53}}
  tulu-mlp-medium:
    description: Word TF-IDF and an MLP (200, 100, 50). The paper gives only the range of sizes.
    extends: tulu-mlp-small
    settings: {parameters: {hidden_layer_sizes: [200, 100, 50], alpha: 0.3}}
    published: {tulu2025: {macro_f1: 0.50}}
  tulu-mlp-large:
    description: Word TF-IDF and an MLP (300, 200, 100, 50).
    extends: tulu-mlp-small
    settings: {parameters: {hidden_layer_sizes: [300, 200, 100, 50], alpha: 0.3}}
  tulu-mlp-deep:
    description: Word TF-IDF and an MLP (256, 128, 64, 32, 16).
    extends: tulu-mlp-small
    settings: {parameters: {hidden_layer_sizes: [256, 128, 64, 32, 16], alpha: 0.3}}
    published: {tulu2025: {macro_f1: 0.50}}
  tulu-mlp-vote:
    description: Soft vote of the four MLPs.
    family: ensemble
    dataset: tulu2025
    members: [tulu-mlp-small, tulu-mlp-medium, tulu-mlp-large, tulu-mlp-deep]
    published: {tulu2025: {macro_f1: 0.52}}

  tulu-rnn:
    description: Random word embeddings and a simple RNN.
    family: recurrent
    dataset: tulu2025
    steps: [drop_urls, drop_emails, drop_hashtags, drop_mentions, drop_emoji, nfkc, lowercase, shorten_runs,
            letters_only]
    settings: {layer: rnn, embedding_size: 100, hidden_size: 128, dropout: 0.5, class_weights: sqrt}
    training: {learning_rate: 1.0e-3, per_device_train_batch_size: 32, num_train_epochs: 25}
    published: {tulu2025: {macro_f1: 0.40}}
  tulu-gru:
    description: Random word embeddings and a GRU.
    extends: tulu-rnn
    settings: {layer: gru}
    published: {tulu2025: {macro_f1: 0.49}}
  tulu-lstm:
    description: Random word embeddings and an LSTM.
    extends: tulu-rnn
    settings: {layer: lstm}
    published: {tulu2025: {macro_f1: 0.49}}
  tulu-birnn:
    description: Random word embeddings and a bidirectional RNN.
    extends: tulu-rnn
    settings: {bidirectional: true}
    published: {tulu2025: {macro_f1: 0.42}}
  tulu-bilstm:
    description: Random word embeddings and a BiLSTM.
    extends: tulu-lstm
    settings: {bidirectional: true}
    published: {tulu2025: {macro_f1: 0.46}}
  tulu-bilstm-attention:
    description: A BiLSTM pooled by self-attention.
    extends: tulu-bilstm
    settings: {attention: true}
    published: {tulu2025: {macro_f1: 0.41}}
  tulu-bigru-attention:
    description: A BiGRU pooled by self-attention.
    extends: tulu-bilstm-attention
    settings: {layer: gru}
    published: {tulu2025: {macro_f1: 0.40}}
  tulu-cnn:
    description: Convolutions of 3, 4 and 5 words, 128 filters each, with max pooling.
    extends: tulu-rnn
    settings: {layer: cnn}
    published: {tulu2025: {macro_f1: 0.40}}

  tulu-xlmr:
    description: XLM-R base, 3 epochs, no auxiliary corpus. Sized for a CPU; the primary of the five rules.
    extends: encoder
    dataset: tulu2025
    settings: {head: mean, max_length: 128}
    training: {num_train_epochs: 3, learning_rate: 6.0e-5, per_device_train_batch_size: 32, warmup_steps: 0.06}
  tulu-xlmr-auxiliary:
    description: XLM-R base with class weights, trained first on an Indic sentiment corpus. The paper's best.
    family: encoder
    model: FacebookAI/xlm-roberta-base
    dataset: tulu2025
    steps: [drop_urls, drop_emails, drop_hashtags, drop_mentions, drop_digits, name_emoji, shorten_runs]
    settings: {max_length: 128, class_weights: balanced, auxiliary: [dhruv0808/indic_sentiment_analyzer]}
    training: {learning_rate: 2.0e-5, weight_decay: 0.01, per_device_train_batch_size: 8,
               num_train_epochs: 5}
    published: {tulu2025: {macro_f1: 0.63}}
  tulu-xlmr-focal:
    description: XLM-R base with focal loss and upsampling.
    extends: tulu-xlmr-auxiliary
    sampling: [upsample]
    settings: {auxiliary: [], class_weights: none, focal_gamma: 2.0}
  tulu-xlmr-seed-average:
    description: Three seeds of tulu-xlmr-focal, averaged.
    family: ensemble
    dataset: tulu2025
    members: [tulu-xlmr-focal, {extends: tulu-xlmr-focal, seed_offset: 100}, {extends: tulu-xlmr-focal, seed_offset: 200}]
    published: {tulu2025: {macro_f1: 0.61}}
  tulu-xlmr-deep-head:
    description: XLM-R base with class weights and a deeper dense head.
    extends: tulu-xlmr-auxiliary
    settings: {auxiliary: [], head: deep, head_dropout: 0.3}
    published: {tulu2025: {macro_f1: 0.58}}
  tulu-distilbert-joint:
    description: Multilingual DistilBERT, trained jointly with the auxiliary corpus's Hindi and Kannada.
    extends: tulu-xlmr-auxiliary
    model: distilbert/distilbert-base-multilingual-cased
    # That corpus has no language column, so script stands in; Devanagari lets its Marathi in too.
    settings: {max_length: 512, class_weights: none, auxiliary_mode: joint, auxiliary_scripts: [Devanagari, Kannada]}
    training: {per_device_train_batch_size: 16, num_train_epochs: 3}
    published: {tulu2025: {macro_f1: 0.56}}
  zero-shot:
    description: Natural language inference with one hypothesis a label. Learns nothing; downloads 2.2 GB.
    family: zero_shot
    model: joeddav/xlm-roberta-large-xnli
    dataset: tulu2025

  tulu-voting:
    description: Fine-tuned and zero-shot. The shared label; on disagreement, the fine-tuned model's.
    family: ensemble
    dataset: tulu2025
    members: [tulu-xlmr, zero-shot]
    settings: {strategy: voting}
    published: {tulu2025: {macro_f1: 0.57}}
  tulu-confidence:
    description: Fine-tuned and zero-shot. The more confident member.
    extends: tulu-voting
    settings: {strategy: confidence}
  tulu-weighted:
    description: Fine-tuned and zero-shot, mixed 0.7 to 0.3.
    extends: tulu-voting
    settings: {strategy: weighted}
    published: {tulu2025: {macro_f1: 0.56}}
  tulu-dynamic:
    description: Fine-tuned and zero-shot. On agreement the more confident; otherwise mixed 0.8 to 0.2.
    extends: tulu-voting
    settings: {strategy: dynamic}
    published: {tulu2025: {macro_f1: 0.58}}
  tulu-threshold:
    description: Fine-tuned and zero-shot. A member above 0.8; otherwise mixed 0.7 to 0.3.
    extends: tulu-voting
    settings: {strategy: threshold}
    published: {tulu2025: {macro_f1: 0.52}}
