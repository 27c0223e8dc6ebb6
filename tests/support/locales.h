/* A locale that writes numbers differently. */
#pragma once

/* Sets LC_NUMERIC to a locale with a decimal comma, or skips the test. */
void use_decimal_comma(void);
