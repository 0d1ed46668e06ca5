from dravida.errors import as_controls, as_flags

MESSAGE = 'Pass `header=True`, `header=False`, `model="crf"` or `validation=`; `dravida recipes` lists more.'


def test_the_command_line_names_flags():
    assert as_flags(MESSAGE, {"validation": "validation_file"}) == (
        "Pass --header, --no_header, --model crf or --validation_file; `dravida recipes` lists more."
    )


def test_a_page_names_its_controls():
    message = as_controls("Pass `text_column=` or `max_length=`.", {"text_column": "Text column"})
    assert message == "Pass “Text column” or “max length”."
