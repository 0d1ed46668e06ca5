# The 14 configurations of the code-mixed POS paper, and our own taggers.
sets:
  pos-crf: [pos-crf-basic, pos-crf-regularised, pos-crf-highly-regularised, pos-crf-language, pos-crf-max,
            pos-crf-gazetteer]
  pos-paper: [pos-crf-basic, pos-crf-regularised, pos-crf-highly-regularised, pos-crf-language, pos-crf-max,
              pos-crf-gazetteer, pos-bilstm, pos-bilstm-crf, pos-bilstm-crf-weighted, pos-bilstm-crf-fasttext,
              pos-mbert, pos-mbert-searched, pos-muril, pos-muril-weighted]

recipes:
  crf:
    description: The default tagger. Every feature of the paper's CRFs, plus trigrams and the cross-script key.
    family: crf
    task: tag
    settings: {structure: true, subwords: true, languages: true, focus: true, c1: 0.1, c2: 1.0}
  language-identifier:
    description: A CRF for the language of each word. The CRFs with language features carry one.
    family: crf
    task: tag
    dataset: cmtet-lid
    settings: {structure: true, subwords: true, c1: 0.3, c2: 0.3}
  hashed:
    description: A small network over hashed pieces of words, as in the ready taggers. It holds no text, and runs on NumPy.
    family: hashed
    task: tag
  tag-encoder:
    description: Fine-tune any Hub encoder to tag each word by its first piece. What --model HUB_ID runs.
    family: encoder
    task: tag
    model: FacebookAI/xlm-roberta-base
    settings: {patience: 3}
    training: {num_train_epochs: 8, per_device_train_batch_size: 16, learning_rate: 7.0e-5}
  encoder-crf:
    description: XLM-R base and the CRF, averaged, with offsets for rare tags tuned on validation. Our best tagger.
    family: ensemble
    task: tag
    dataset: icon2016-telugu
    members: [tag-encoder, crf]
    # Offsets for macro F1 itself chase tags seen once or twice, and give up accuracy for no reliable gain.
    settings: {tune_offsets: true, offsets_metric: weighted_f1}

  pos-crf-basic:
    description: Word, affixes and capitalisation, with no regularisation.
    family: crf
    task: tag
    dataset: icon2016-telugu
    sampling: &rare [repeat_rare, boost_rare]
    settings: {c1: 0, c2: 0, max_iterations: 100}
  pos-crf-regularised:
    description: The same features with c1 = c2 = 0.1.
    extends: pos-crf-basic
    settings: {c1: 0.1, c2: 0.1, max_iterations: 200}
  pos-crf-highly-regularised:
    description: The same features with c1 = c2 = 0.2.
    extends: pos-crf-basic
    settings: {c1: 0.2, c2: 0.2, max_iterations: 300}
  pos-crf-language:
    description: Plus the language of the word and its neighbours; c1 and c2 searched on validation.
    extends: pos-crf-basic
    settings: {languages: true}
    grid: {c1: [0.1, 0.5], c2: [0.1, 1.0]}
  pos-crf-max:
    description: Plus character structure and wider context.
    extends: pos-crf-language
    settings: {structure: true}
  pos-crf-gazetteer:
    description: Plus a gazetteer from the training split, or from --gazetteer FILE.
    extends: pos-crf-max
    settings: {gazetteer: train}

  pos-bilstm:
    description: A BiLSTM over random word embeddings, with a softmax for each word.
    family: recurrent
    task: tag
    dataset: icon2016-telugu
    sampling: *rare
    settings: {layer: lstm, bidirectional: true, hidden_size: 256, embedding_size: 300, dropout: 0.3, patience: 0}
    training: {learning_rate: 2.0e-4, per_device_train_batch_size: 32, num_train_epochs: 10}
  pos-bilstm-crf:
    description: The BiLSTM with a CRF layer.
    extends: pos-bilstm
    settings: {crf: true}
  pos-bilstm-crf-weighted:
    description: The BiLSTM-CRF with class weights.
    extends: pos-bilstm-crf
    settings: {class_weights: balanced}
  pos-bilstm-crf-fasttext:
    description: The BiLSTM-CRF from 300-d fastText vectors, learnt from the training text or read from --vectors FILE.
    extends: pos-bilstm-crf
    settings: {vectors: train}

  pos-mbert:
    description: mBERT for 3 epochs.
    family: encoder
    task: tag
    model: google-bert/bert-base-multilingual-cased
    dataset: icon2016-telugu
    sampling: *rare
    training: {learning_rate: 5.0e-5, per_device_train_batch_size: 16, num_train_epochs: 3}
  pos-mbert-searched:
    description: mBERT for 5 epochs, with learning rate, batch size and weight decay searched on validation.
    extends: pos-mbert
    training: {num_train_epochs: 5}
    grid: {learning_rate: [5.0e-5, 1.0e-4], per_device_train_batch_size: [16, 32], weight_decay: [0.01, 0.1]}
  pos-muril:
    description: MuRIL for 3 epochs.
    extends: pos-mbert
    model: google/muril-base-cased
  pos-muril-weighted:
    description: MuRIL with class weights.
    extends: pos-muril
    settings: {class_weights: balanced}
