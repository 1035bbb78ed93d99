// Package install checks that mcpgen does its main job outside the checkout, however it was installed.
package install
