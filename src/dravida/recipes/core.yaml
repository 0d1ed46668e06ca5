# The defaults that --model picks, and the recipes that belong to no paper.
recipes:
  ngram:
    description: Hashed character, word and cross-script n-grams under calibrated linear SVMs. The fast default.
    family: ngram
  encoder:
    description: Fine-tune any Hub encoder with its standard head. What --model HUB_ID runs.
    family: encoder
    model: FacebookAI/xlm-roberta-base
    settings: {class_weights: sqrt}
    training: {per_device_train_batch_size: 16}
  corrections:
    description: A trained classifier, changed as little as possible to get new rows right. What --model READY_MODEL runs.
    family: corrections
    model: sentiment-auto
  ngram-small:
    description: The n-gram model, taught respelled copies too, with few enough features to stay under 3 MB.
    extends: ngram
    settings: {max_features: 200000, respell: 3}
  transfer:
    description: A logistic regression on what the ready models say of each text. It needs very few rows.
    family: transfer
    settings: {sources: [sentiment, offensive, language]}
  ngram-transfer:
    description: The n-gram model stacked with transfer. The most accurate classifier that needs no PyTorch.
    family: ensemble
    members: [&respelled {extends: ngram, settings: {respell: 3}}, transfer]
    settings: {strategy: stacked}
  word-tfidf:
    description: Word 1–2-gram TF-IDF and logistic regression. A baseline, and a quick second member for an ensemble.
    family: classic
    settings: {ngram_range: [1, 2], min_df: 2, sublinear_tf: true, parameters: {C: 3.0}}
  character-cnn:
    description: A small convolutional network over romanised characters, taught respelled copies too.
    family: characters
  labse:
    description: The lower half of LaBSE, mean-pooled. On code-mixed text it beats XLM-R base, at twice the speed.
    extends: encoder
    model: sentence-transformers/LaBSE
    settings: {head: mean, layers: 6}
    training: {per_device_train_batch_size: 32, learning_rate: 1.0e-4}
  labse-ngram:
    description: LaBSE and the n-gram model, with weights and offsets fitted on validation.
    family: ensemble
    members: [labse, *respelled]
    settings: {strategy: fitted, tune_offsets: true}
  labse-dravidian:
    description: All of LaBSE, starting from sentiment-large's encoder, which knows code-mixed comments already.
    extends: labse
    model: sentiment-large
    settings: {layers: null, fewest_epochs: 1, head_learning_rate: 1.0e-3}
    training: {learning_rate: 6.0e-5}
  best:
    description: Our most accurate classifier. Fine-tuned LaBSE, the n-gram model and transfer, stacked on validation.
    extends: ngram-transfer
    members: [labse-dravidian, *respelled, transfer]
  cascade:
    description: The n-gram model answers where it is confident, and an encoder takes the rest.
    family: ensemble
    members: [ngram, encoder]
    settings: {strategy: cascade}
  labse-adapter:
    description: All of LaBSE, mean-pooled, with LoRA for one epoch, saved as an adapter. The encoder of sentiment-large.
    extends: encoder
    model: sentence-transformers/LaBSE
    settings: {head: mean, lora: true, adapter: true, max_length: 96, class_weights: none}
    training: {per_device_train_batch_size: 48, learning_rate: 8.0e-4, num_train_epochs: 1, warmup_steps: 0.04}
