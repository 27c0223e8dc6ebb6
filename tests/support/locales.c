#include "support/locales.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "os/process.h"
#include "support/folders.h"
#include "support/framework.h"

/* Few machines have one installed, so it is compiled into a temporary folder. */
void use_decimal_comma(void) {
    TestPath folder = temporary_folder();
    TestPath compiled = path_in(&folder, "comma"), log = path_in(&folder, "log");
    char localedef[PATH_SIZE];
    const char *arguments[] = {localedef, "-i", "de_DE", "-f", "ISO-8859-1", compiled.text, NULL};
    if (program_find("localedef", NULL, localedef))
        process_run(&(Command){arguments, folder.text, log.text, 0});
    setenv("LOCPATH", folder.text, 1);
    bool found = setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    remove_folder(&folder);
    if (!found || strcmp(localeconv()->decimal_point, ",") != 0)
        skip_because("no locale with a decimal comma can be made");
}
