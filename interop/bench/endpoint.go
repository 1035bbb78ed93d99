package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// An endpoint says how a client reaches a canned server.
type endpoint struct {
	Link    link
	Pooled  bool
	Command []string
	URL     string
}

// A script is a canned server's command line for one row, and the bytes that the row moves.
type script struct {
	link       link
	command    []string
	request    []byte
	resultSize int
}

func (b *bench) buildCanned() error {
	interop := referee.Module{Dir: filepath.Join(b.root, "interop")}
	_, err := interop.Run("go", "build", "-mod=readonly", "-o", b.tempDir, "./bench/canned")
	return err
}

func (b *bench) script(r row, w workload) (script, error) {
	result, err := w.result()
	if err != nil {
		return script{}, err
	}
	tools, err := readTools(filepath.Join(b.root, "interop", "bench", "shop", "catalog.json"))
	if err != nil {
		return script{}, err
	}
	listing, method, params := object{"tools": tools}, "tools/call", object{"name": w.tool, "arguments": w.arguments}
	if w.tool == "" {
		listing, method, params = result, "tools/list", object{}
	}
	if r.stateless {
		result["resultType"], listing["resultType"] = "complete", "complete"
		listing["ttlMs"], listing["cacheScope"] = 3_600_000, "public"
	}
	s := script{link: r.link, command: []string{
		filepath.Join(b.tempDir, "canned"),
		"-id-last=" + strconv.FormatBool(r.idLast),
		"-stateless=" + strconv.FormatBool(r.stateless),
	}}
	for name, value := range map[string]any{"result": result, "listing": listing, "arguments": w.arguments} {
		path, size, err := b.writeJSON(name, value)
		if err != nil {
			return script{}, err
		}
		if name == "result" {
			s.resultSize = size
		}
		s.command = append(s.command, "-"+name, path)
	}
	s.request, err = json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	return s, err
}

func (b *bench) writeJSON(name string, value any) (path string, size int, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", 0, err
	}
	path = filepath.Join(b.tempDir, name+".json")
	return path, len(data), os.WriteFile(path, data, 0o600)
}

// start gives one client a server of its own. Over stdio the client starts the process.
func (s script) start() (e endpoint, stop func(), err error) {
	if s.link == stdio {
		return endpoint{Command: s.command}, func() {}, nil
	}
	port, err := referee.FreePort()
	if err != nil {
		return endpoint{}, nil, err
	}
	server, err := referee.Start(port, append(s.command, "-listen", "127.0.0.1:"+strconv.Itoa(port)))
	if err != nil {
		return endpoint{}, nil, err
	}
	scheme := "http://"
	if s.link == webSocket {
		scheme = "ws://"
	}
	return endpoint{Link: s.link, URL: scheme + server.Addr + string(s.link)}, server.Stop, nil
}
