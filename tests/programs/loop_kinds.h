/* What a program's loops can have in them, as KIND(name, description). The includer
 * defines KIND. */
/* clang-format off */
KIND(KEEP,            "plain, with bk_keep")
KIND(ASSIGN,          "plain, with bk_assign")
KIND(WHILE,           "bk_while")
KIND(ARRAY_CONDITION, "an array for a condition")
KIND(RECORD,          "recorded outputs")
KIND(ARRAY_KEYS,      "keys folded by an array")
KIND(PLAIN_IN_PLAIN,  "plain in plain")
KIND(WHILE_IN_PLAIN,  "bk_while in plain")
KIND(PLAIN_IN_WHILE,  "plain in bk_while")
KIND(WHILE_IN_WHILE,  "bk_while in bk_while")

KIND(FEW_TRIPS,       "0 to 3 trips")
KIND(PAST_256,        "over 256 trips")
KIND(PAST_4096,       "over 4096 trips")
KIND(NUMBERS,         "numbers that change by trip")
KIND(KEYS,            "keys that change by trip")
KIND(LATE_CHANGE,     "a change after a while")
KIND(MIXED_SHAPES,    "states of several shapes")
KIND(MIXED_TYPES,     "states of several types")
KIND(ROTATION,        "states that rotate")
KIND(MANY_STATES,     "over 16 states")

KIND(FORWARDS,        "a walk forwards")
KIND(BACKWARDS,       "a walk backwards")
KIND(BY_TWOS,         "a walk by twos")
KIND(IRREGULAR,       "an irregular walk")
KIND(TWO_AXES,        "a walk along two axes")
KIND(WRITES_SLICES,   "writes of walked slices")
KIND(INNER_PART,      "writes of an inner part")
KIND(WINDOW,          "moving windows")

/* The ways to miss being one kernel. */
KIND(NEIGHBOUR,       "shifts, rolls and pads")
KIND(REDUCTION,       "a reduction")
KIND(GATHER,          "a checked gather")
KIND(HOLD,            "a held temporary")
KIND(READ,            "a read in mid-loop")
KIND(ODD_TRIP,        "a trip of another form")
KIND(SHRINKING,       "a state that shrinks")
/* clang-format on */
