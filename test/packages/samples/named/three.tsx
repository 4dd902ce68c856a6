import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export function draw(canvas: HTMLCanvasElement) {
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(60, 1, 0.1, 100);
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  const cube: THREE.Mesh = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial({ color: 0xff0000 }));
  scene.add(cube, new THREE.AmbientLight(0xffffff, 1));
  scene.background = new THREE.Color("black");
  camera.position.set(0, 0, THREE.MathUtils.clamp(3, 0, 5));
  new OrbitControls(camera, canvas).enableDamping = true;
  // @ts-expect-error
  cube.rotation.x = "1";
  // @ts-expect-error
  new THREE.CubeGeometry();
  renderer.setAnimationLoop(() => renderer.render(scene, camera));
}
