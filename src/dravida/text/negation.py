"""The words and endings that negate their neighbours, as people spell them.

Models of format 2 depend on these lists, so changing them needs a new format. A stretched last letter is ignored.
"""

# English puts them before what they negate. `t` is what is left of "don't" and "isn't".
LEADING = """
    not no never t dont didnt doesnt isnt wasnt arent cant cannot wont couldnt without nothing hardly
"""

# Dravidian languages and Hindi put them after.
TRAILING = """
    illa ila ille illai ilai illla illaye illaiye illama illaama illatha illada illadha illathe illade alla allallo
    illallo kidayathu kedayathu kidaiyathu kedayadhu kidayadhu ijji ijjer ledu ledhu ledhe lede ledi levu leru leka
    lekunda leni kadu kaadu kadhu kaadhu nahi nahin nhi
    இல்ல இல்லை இல்லே இல்லையே இல்லாத இல்லாமல் இல்லாம இன்றி அல்ல கிடையாது
    ഇല്ല ഇല്ലാ ഇല്ലാത്ത ഇല്ലാതെ ഇല്ലല്ലോ അല്ല
    ಇಲ್ಲ ಇಲ್ಲಾ ಇಲ್ಲದ ಇಲ್ಲದೆ ಅಲ್ಲ ಇಜ್ಜಿ
    లేదు లేవు లేరు లేని లేకుండా కాదు కావు
    नहीं
"""

# These negate the word that they end, and what stands before it.
ENDINGS = """
    illa illai ledu ledhu
    ில்லை ில்ல ில்லாத ில்லாமல் மல்ல வல்ல தல்ல
    ില്ല ില്ലാ ില്ലാത്ത ില്ലാതെ മല്ല തല്ല രല്ല
    ಿಲ್ಲ ಿಲ್ಲಾ ಿಲ್ಲದ ಿಲ್ಲದೆ ವಲ್ಲ ಗಲ್ಲ
    లేదు లేవు లేని
"""

# Negation does not reach past these, nor past punctuation or emoji.
STOPS = """
    but and aana ana aanal pakshe pakshey adre aadre kani kaani
    ஆனால் ஆனா
    പക്ഷേ പക്ഷെ
    ಆದರೆ ಆದ್ರೆ
    కానీ కాని
"""
