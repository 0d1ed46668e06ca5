# The defaults that --model picks, and the recipes that belong to no paper.
tables: {}
recipes:
  ngram:
    description: Hashed character, word and cross-script n-grams under calibrated linear SVMs. The fast default.
    family: ngram
  encoder:
    description: Fine-tune any Hub encoder with its standard head. What --model HUB_ID runs.
    family: encoder
    model: FacebookAI/xlm-roberta-base
    settings: {class_weights: sqrt}
    training: {num_train_epochs: 5, per_device_train_batch_size: 32}
