#include "parsers/base/span.h"
#include "parsers/input/file.h"
#include "tests/unit/check.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The working directory holds root/ and, outside it, `secret` and root-too/. */
static char top[PATH_MAX], root[PATH_MAX + 8];

static const char *absolute(const char *path)
{
    static char joined[2 * PATH_MAX];
    snprintf(joined, sizeof joined, "%s/%s", top, path);
    return joined;
}

static void make_file(const char *path, char content)
{
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    CHECK(write(descriptor, &content, 1) == 1 && close(descriptor) == 0);
}

static void make_tree(void)
{
    const char *temporary = getenv("TMPDIR");
    char name[] = "file-XXXXXX";
    CHECK(chdir(temporary ? temporary : "/tmp") == 0 && mkdtemp(name) && chdir(name) == 0 &&
          getcwd(top, sizeof top));
    snprintf(root, sizeof root, "%s/root", top);
    CHECK(mkdir("root", 0700) == 0 && mkdir("root/sub", 0700) == 0 && mkdir("root-too", 0700) == 0);
    make_file("root/a b\xC3\xA9", 'a');
    make_file("root/sub/t", 't');
    make_file("root-too/t", 's');
    make_file("secret", 's');
    CHECK(mkfifo("root/fifo", 0600) == 0);
    CHECK(symlink("sub", "root/near") == 0 && symlink("../sub/t", "root/sub/again") == 0);
    CHECK(symlink(absolute("root/sub"), "root/sub/absolute") == 0 && symlink("loop", "root/loop") == 0);
    CHECK(symlink("../secret", "root/out") == 0 && symlink("../missing", "root/dangling") == 0);
    CHECK(symlink(top, "root/top") == 0 && symlink("/dev/null", "root/device") == 0);
    CHECK(symlink("../root-too", "root/swap") == 0);
}

/* The file's one byte, or 0 if it is refused. */
static char content_of(const char *path, const char *confined_to, struct job *job)
{
    char content = 0;
    int descriptor = file_open(path, confined_to, job);
    CHECK((descriptor < 0) == (job->status == JOB_FAILED));
    CHECK(descriptor < 0 || (read(descriptor, &content, 1) == 1 && close(descriptor) == 0));
    return content;
}

static bool opens(const char *path, const char *confined_to, char content)
{
    struct job job = {0};
    struct stat status;
    return content_of(path, confined_to, &job) == content && file_stat(path, confined_to, &status, &job) &&
           status.st_size == 1;
}

static bool is_refused(const char *path, const char *confined_to, const char *words)
{
    struct job opening = {0}, looking = {0};
    struct stat status;
    return !content_of(path, confined_to, &opening) && !file_stat(path, confined_to, &status, &looking) &&
           strstr(opening.message, words) && strcmp(opening.message, looking.message) == 0;
}

static void test_unconfined(void)
{
    CHECK(opens("root/a b\xC3\xA9", NULL, 'a') && opens("root/out", NULL, 's'));
    CHECK(is_refused("missing", NULL, "No such file") && is_refused("root", NULL, "Is a directory"));
    int inherited = open("secret", O_RDONLY);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", inherited);
    CHECK(opens(path, NULL, 's') && close(inherited) == 0);
}

static void test_inside(void)
{
    static const char *const PATHS[] = {"sub/t",  "./sub//t",   "sub/../sub/t",
                                        "near/t", "near/again", "near/absolute/absolute/t"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++)
        CHECK(opens(PATHS[i], root, 't'));
    CHECK(opens(absolute("root/a b\xC3\xA9"), root, 'a') && opens(absolute("/./root/near/t"), root, 't'));
    CHECK(opens(absolute("secret"), "/", 's'));
    CHECK(is_refused("secret", root, "No such file") && is_refused("loop", root, strerror(ELOOP)));
    CHECK(is_refused("", root, "Is a directory") && is_refused("sub/t/../t", root, "Not a directory"));
    static char long_path[3 * PATH_MAX];
    memset(long_path, 'x', sizeof long_path - 1);
    CHECK(is_refused(long_path, root, "too long") &&
          is_refused(long_path + sizeof long_path - 300, root, "too long"));
}

static void test_outside(void)
{
    static const char *const PATHS[] = {
        "..",  "../secret", "../missing", "sub/../../secret", "near/../../secret", "../root/sub/t",
        "out", "dangling",  "top/secret", "device",           "/dev/stdin",        "/"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++)
        CHECK(is_refused(PATHS[i], root, "outside the directory"));
    static const char *const ABSOLUTE_PATHS[] = {"secret", "missing", "root-too/t", "root/../secret"};
    for (size_t i = 0; i < COUNT_OF(ABSOLUTE_PATHS); i++)
        CHECK(is_refused(absolute(ABSOLUTE_PATHS[i]), root, "outside the directory"));
    CHECK(is_refused("null", "/dev", "not a regular file"));
}

static void *wait_for_a_reader(void *connected)
{
    int writer = open("root/fifo", O_WRONLY);
    *(atomic_bool *)connected = true;
    CHECK(close(writer) == 0);
    return NULL;
}

/* Even the briefest open would release a waiting writer. */
static void test_a_fifo_is_not_opened(void)
{
    atomic_bool connected = false;
    pthread_t writer;
    CHECK(pthread_create(&writer, NULL, wait_for_a_reader, &connected) == 0);
    for (int i = 0; i < 50; i++) {
        CHECK(is_refused("fifo", root, "not a regular file") && !connected);
        usleep(1000);
    }
    int reader = open("root/fifo", O_RDONLY);
    CHECK(pthread_join(writer, NULL) == 0 && connected && close(reader) == 0);
}

/* RENAME_EXCHANGE. musl has neither that nor renameat2. */
enum { EXCHANGE = 2 };

static void *swap_directory_and_link(void *stop)
{
    while (!*(atomic_bool *)stop)
        CHECK(syscall(SYS_renameat2, AT_FDCWD, "root/sub", AT_FDCWD, "root/swap", EXCHANGE) == 0);
    return NULL;
}

static void test_a_tree_that_changes(void)
{
    atomic_bool stop = false;
    pthread_t swapper;
    CHECK(pthread_create(&swapper, NULL, swap_directory_and_link, &stop) == 0);
    for (int opened = 0, refused = 0; opened < 1000 || refused < 1000;) {
        struct job job = {0};
        char content = content_of("sub/t", root, &job);
        CHECK(content != 's');
        opened += content == 't';
        refused += !content;
    }
    stop = true;
    CHECK(pthread_join(swapper, NULL) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

int main(void)
{
    make_tree();
    int descriptors = count_descriptors();
    test_unconfined();
    test_inside();
    test_outside();
    test_a_fifo_is_not_opened();
    test_a_tree_that_changes();
    CHECK(count_descriptors() == descriptors);
    CHECK(nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}
