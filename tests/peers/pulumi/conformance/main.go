// Command conformance drives Pulumi's language tests against a language host, and prints the score.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	suite "github.com/pulumi/pulumi/sdk/v3/proto/go/testing"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

const (
	testsAtOnce = 2
	timeLimit   = 5 * time.Minute
	mostShown   = 6000 // Bytes of each message of a failure.
)

var (
	runnerPath = flag.String("runner", "", "pulumi-test-language")
	hostPath   = flag.String("host", "", "the language host")
	providers  = flag.String("providers", "", "the folder of the providers that are written in the language")
	policies   = flag.String("policies", "", "the folder of the policy packs")
	work       = flag.String("work", "", "a folder to empty and work in")
	pattern    = flag.String("run", "", "a regular expression that selects tests")
	parts      = flag.Int("parts", 1, "into how many parts to deal the selected tests")
	part       = flag.Int("part", 0, "which of those to run; it is taken modulo their number")
)

// start runs a program that dies with this one, and gives the address that it prints. The rest goes to output.
func start(output io.Writer, environment []string, command ...string) (*exec.Cmd, string, error) {
	process := exec.Command(command[0], command[1:]...)
	process.Env = append(os.Environ(), environment...)
	process.Stderr = output
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	pipe, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, "", err
	}
	reader := bufio.NewReader(pipe)
	line, _ := reader.ReadString('\n')
	go io.Copy(output, reader)
	if line == "" {
		return nil, "", fmt.Errorf("%s printed no address; see %s", command[0], *work)
	}
	return process, strings.TrimSpace(line), nil
}

func stop(process *exec.Cmd) {
	process.Process.Kill()
	process.Wait()
}

func selected(ctx context.Context, client suite.LanguageTestClient) ([]string, error) {
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		return nil, err
	}
	all, err := client.GetLanguageTests(ctx, &suite.GetLanguageTestsRequest{})
	if err != nil {
		return nil, err
	}
	matching := slices.DeleteFunc(all.Tests, func(name string) bool { return !wanted.MatchString(name) })
	slices.Sort(matching)
	var names []string
	for index := *part % *parts; index < len(matching); index += *parts {
		names = append(names, matching[index])
	}
	if len(names) == 0 {
		return nil, errors.New("no test matches")
	}
	return names, nil
}

// runTest gives why the test failed, or nothing.
func runTest(client suite.LanguageTestClient, token, name string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	reply, err := client.RunLanguageTest(ctx, &suite.RunLanguageTestRequest{Token: token, Test: name})
	if err != nil {
		return []string{err.Error()}
	}
	if reply.Success {
		return nil
	}
	return append(reply.Messages, reply.Stdout, reply.Stderr)
}

func report(name string, took time.Duration, causes []string) string {
	if causes == nil {
		return fmt.Sprintf("ok    %s (%.1f s)\n", name, took.Seconds())
	}
	text := fmt.Sprintf("FAIL  %s (%.1f s), kept in %s\n", name, took.Seconds(),
		filepath.Join(*work, "run", "projects", name))
	for _, cause := range causes {
		if cause = strings.TrimSpace(cause); len(cause) > mostShown {
			cause = cause[:mostShown] + " [...]"
		}
		if cause != "" {
			text += "      " + strings.ReplaceAll(cause, "\n", "\n      ") + "\n"
		}
	}
	return text
}

// runAll gives the names of the tests that failed.
func runAll(client suite.LanguageTestClient, token string, names []string) []string {
	var failed []string
	var lock sync.Mutex
	var workers sync.WaitGroup
	queue := make(chan string)
	for range testsAtOnce {
		workers.Go(func() {
			for name := range queue {
				began := time.Now()
				causes := runTest(client, token, name)
				lock.Lock()
				fmt.Print(report(name, time.Since(began), causes))
				if causes != nil {
					failed = append(failed, name)
				}
				lock.Unlock()
			}
		})
	}
	for _, name := range names {
		queue <- name
	}
	close(queue)
	workers.Wait()
	slices.Sort(failed)
	return failed
}

func run() (bool, error) {
	ctx := context.Background()
	if err := errors.Join(os.RemoveAll(*work), os.MkdirAll(*work, 0o755)); err != nil {
		return false, err
	}
	output, err := os.Create(filepath.Join(*work, "output.log"))
	if err != nil {
		return false, err
	}
	offline, err := serveFixtures(*work)
	if err != nil {
		return false, err
	}
	// The runner compares generated code with snapshots. It is told to write them afresh, into the work folder.
	runner, address, err := start(output, append(offline, "PULUMI_ACCEPT=1", "PULUMI_HOME="+*work+"/home"), *runnerPath)
	if err != nil {
		return false, err
	}
	defer stop(runner)
	host, port, err := start(output, nil, *hostPath, address)
	if err != nil {
		return false, err
	}
	defer stop(host)
	version, err := exec.Command(*hostPath, "--version").Output()
	if err != nil {
		return false, err
	}

	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return false, err
	}
	client := suite.NewLanguageTestClient(connection)
	names, err := selected(ctx, client)
	if err != nil {
		return false, err
	}
	prepared, err := client.PrepareLanguageTests(ctx, &suite.PrepareLanguageTestsRequest{
		LanguagePluginName:   "cpp",
		LanguagePluginTarget: "127.0.0.1:" + port,
		CoreSdkVersion:       strings.TrimSpace(string(version)),
		TemporaryDirectory:   filepath.Join(*work, "run"),
		SnapshotDirectory:    filepath.Join(*work, "snapshots"),
		ProvidersDirectory:   *providers,
		PolicyPackDirectory:  *policies,
	})
	if err != nil {
		return false, err
	}

	failed := runAll(client, prepared.Token, names)
	if failed != nil {
		fmt.Printf("\nFailed: %s\nWhat the programs printed is in %s\n", strings.Join(failed, " "), output.Name())
	}
	// There is no way to skip a test.
	fmt.Printf("\n%d passed, %d failed, 0 skipped\n", len(names)-len(failed), len(failed))
	return failed == nil, nil
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *work == "" || *parts < 1 || *part < 0 {
		log.Fatal("error: -work is needed, -parts must be positive, and -part may not be negative")
	}
	passed, err := run()
	if err != nil {
		log.Fatal("error: ", err)
	}
	if !passed {
		os.Exit(1)
	}
}
