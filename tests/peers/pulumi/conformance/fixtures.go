package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/tests"
)

// The suite's engine hashes remote assets, whose URLs name the suite's own test data on this host.
const fixtureHost = "raw.githubusercontent.com"

// serveFixtures keeps the runner on this machine. It gives the environment that sends all the runner's HTTP to a proxy
// on loopback, which forwards nothing: it answers for the test data from the pinned module, and refuses the rest.
func serveFixtures(folder string) ([]string, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	own := &x509.Certificate{DNSNames: []string{fixtureHost}, NotAfter: time.Now().AddDate(0, 0, 1)}
	certificate, err := x509.CreateCertificate(rand.Reader, own, own, public, private)
	if err != nil {
		return nil, err
	}
	trusted := filepath.Join(folder, "fixtures.pem")
	err = os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600)
	if err != nil {
		return nil, err
	}

	files, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
	})
	if err != nil {
		return nil, err
	}
	go http.Serve(files, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		_, path, _ := strings.Cut(request.URL.Path, "/testdata/")
		http.ServeFileFS(reply, request, tests.LanguageTestdata, "testdata/"+path)
	}))

	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go http.Serve(proxy, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodConnect || request.Host != fixtureHost+":443" {
			http.Error(reply, "the conformance suite runs offline", http.StatusForbidden)
			return
		}
		tunnel(reply, files.Addr().String())
	}))
	address := "http://" + proxy.Addr().String()
	return []string{
		"HTTPS_PROXY=" + address, "HTTP_PROXY=" + address, "NO_PROXY=", "no_proxy=", "SSL_CERT_FILE=" + trusted,
	}, nil
}

func tunnel(reply http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(reply, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(reply).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go io.Copy(client, server)
	io.Copy(server, client)
}
