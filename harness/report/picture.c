#include "harness/report/picture.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "harness/report/notes.h"

// plots/style.gp, built into the program.
extern const char embedded_style[];

void report_set_text(FILE *out, const char *variable, char *text) {
    fprintf(out, "%s = ", variable);
    report_put_gnuplot(out, text);
    fputc('\n', out);
    free(text);
}

void report_set_lines(FILE *out, const char *variable, char *text, size_t width,
                      const char *counter) {
    int count = 0;
    fprintf(out, "%s = ''", variable);
    for (char *rest = text; *rest; count++) {
        fputs(count ? ".\"\\n\"." : ".", out);
        report_put_gnuplot(out, report_take_line(&rest, width));
    }
    fprintf(out, "\n%s = %s > %d ? %s : %d\n", counter, counter, count, counter, count);
    free(text);
}

static tb_status write_script(FILE *out, const void *subject) {
    const report_picture *picture = subject;
    fprintf(out, "# Run in this folder: gnuplot -e \"format='png'\" %s.gp\n\n%s\n# This chart.\n",
            picture->name.text, embedded_style);
    report_set_text(out, "name", tb_copy(picture->name.text));
    picture->write_settings(out, picture->subject);
    fprintf(out, "\n%s", picture->script);
    return TB_OK;
}

static tb_status write_sources(const char *folder, const report_picture *picture) {
    char *data = tb_format("%s/%s.dat", folder, picture->name.text),
         *script = tb_format("%s/%s.gp", folder, picture->name.text);
    tb_status status = tb_write_file(data, picture->write_data, picture->subject);
    if (status == TB_OK)
        status = tb_write_file(script, write_script, picture);
    free(script);
    free(data);
    return status;
}

// Fails with TB_UNSUPPORTED if there is no gnuplot.
static tb_status run_gnuplot(const char *folder, const char *name, const char *format) {
    tb_words choice = tb_show("format='%s'", format);
    char *script = tb_format("./%s.gp", name), *const arguments[] = {"gnuplot",   "-d",   "-e",
                                                                     choice.text, script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t id = 0;
    const int error = posix_spawnp(&id, "gnuplot", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(script);
    if (error != 0)
        return TB_FAIL(TB_UNSUPPORTED, "gnuplot %s",
                       error == ENOENT ? "is not installed" : strerror(error));
    int ending = 0;
    if (waitpid(id, &ending, 0) < 0 || ending != 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "gnuplot failed on %s/%s.gp", folder, name);
    return TB_OK;
}

static void add_path(const report_pictures *pictures, const char *name, const char *extension) {
    char *path = tb_format("%s/%s.%s", pictures->folder, name, extension);
    json_array_append_new(pictures->paths, tb_json_string(path));
    free(path);
}

tb_status report_draw(report_pictures *pictures, report_picture picture) {
    static const char *const formats[] = {"svg", "png", "pdf"};
    char *name = picture.name.text;
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            *at = at == name ? '_' : '-';
    TB_TRY(tb_make_folder(pictures->folder));
    TB_TRY(write_sources(pictures->folder, &picture));
    for (int i = 0; i < TB_COUNT(formats) && !pictures->lacks_gnuplot; i++) {
        if (!tb_listed(pictures->formats, formats[i]))
            continue;
        const tb_status status = run_gnuplot(pictures->folder, name, formats[i]);
        pictures->lacks_gnuplot = status == TB_UNSUPPORTED;
        if (status == TB_OK)
            add_path(pictures, name, formats[i]);
        else if (!pictures->lacks_gnuplot)
            return status;
    }
    if (pictures->lacks_gnuplot)
        add_path(pictures, name, "gp");
    return TB_OK;
}
