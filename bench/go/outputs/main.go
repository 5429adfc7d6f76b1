// Command outputs measures one case of the outputs suite on Pulumi's Go SDK. See bench/README.md.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

const (
	modulus         = 1_000_003
	resolverThreads = 2
	minimumTime     = 300 * time.Millisecond
	minimumHeld     = 50_000
)

func reportTime(size int, round func() int) {
	runtime.GC()
	start := time.Now()
	result, rounds := round(), 1
	for ; time.Since(start) < minimumTime; rounds++ {
		if round() != result {
			log.Fatal("two rounds disagree")
		}
	}
	runtime.GC()
	elapsed := time.Since(start)
	runtime.GC()
	idleCollection := time.Since(start) - elapsed
	fmt.Println(float64(elapsed-idleCollection)/float64(rounds*size), result)
}

func residentBytes() int {
	// A goroutine's stack is not resident until it has run as far as its wait.
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	for metrics.Read(runnable); runnable[0].Value.Uint64() > 0; metrics.Read(runnable) {
		time.Sleep(time.Millisecond)
	}
	debug.FreeOSMemory()
	var total, resident int
	statm, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(statm), &total, &resident)
	}
	if err != nil {
		log.Fatal(err)
	}
	return resident * os.Getpagesize()
}

func reportBytes(size int, build graph) {
	held := make([]any, max(1, minimumHeld/size))
	var growth int
	result := resolved(func(source pulumi.IntOutput) pulumi.IntOutput {
		before := residentBytes()
		for i := range held {
			held[i] = build(source)
		}
		growth = residentBytes() - before
		return held[0].(pulumi.IntOutput)
	})
	fmt.Println(float64(growth)/float64(len(held)*size), result.Value)
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: outputs CASE SIZE")
	}
	size, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	timeGraph := func(build graph) { reportTime(size, func() int { return resolved(build).Value.(int) }) }
	switch os.Args[1] {
	case "apply-chain":
		timeGraph(applyChain(size))
	case "coroutine-chain":
		timeGraph(coroutineChain(size))
	case "fan-out":
		timeGraph(fanOut(size))
	case "random-dag":
		timeGraph(randomDAG(size))
	case "dependency-chain":
		reportTime(size, dependencyChain(size))
	case "cross-thread":
		reportTime(size, func() int { return crossThread(size) })
	case "pending-apply":
		reportBytes(size, applyChain(size))
	case "pending-coroutine":
		reportBytes(size, coroutineChain(size))
	default:
		log.Fatalf("there is no case %q", os.Args[1])
	}
}
