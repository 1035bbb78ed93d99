package soak_test

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
)

const nginxConfig = `
user %s %s;
daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events { worker_connections 1024; }
http {
	access_log off;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi;
	scgi_temp_path scgi;
	upstream replicas {
		server %s fail_timeout=1s;
		server %s fail_timeout=1s %s;
		keepalive 128;
	}
	server {
		listen 127.0.0.1:%s;
		location / {
			proxy_pass http://replicas;
			proxy_http_version 1.1;
			proxy_set_header Connection "";
		}
	}
}`

func TestBehindNginx(t *testing.T) {
	// Run as root, nginx wants a user and a group that exist.
	me, err := user.Current()
	referee.Check(t, err)
	group, err := user.LookupGroupId(me.Gid)
	referee.Check(t, err)

	// Stateless calls alternate between the replicas. A session lives on one
	// of them, so there the second only stands by.
	for version, role := range map[string]string{stateless: "", handshake: "backup"} {
		t.Run(version, func(t *testing.T) {
			dir := t.TempDir()
			ledger, config := filepath.Join(dir, "ledger"), filepath.Join(dir, "nginx.conf")
			argv := referee.Command(t, referee.Nginx, "-p", dir, "-c", config, "-e", "stderr")
			first, second := startReplica(t, version, ledger), startReplica(t, version, ledger)
			proxy := referee.Serve(t, func(port string) []string {
				referee.Check(t, os.WriteFile(config, fmt.Appendf(nil, nginxConfig, me.Username, group.Name, first.Addr, second.Addr, role, port), 0o600))
				return argv
			})

			soak(t, connect(t, runtime.StreamableHTTP("http://"+proxy.Addr+"/mcp")), ledger, func(round int) (string, error) {
				if round == rounds/2 {
					return "", first.restart()
				}
				return "", nil
			})
		})
	}
}
