<mujoco model="published">
  <!-- Generated from an anatomy table. Figures from FlyMimic (Apache-2.0): Özdil et al., Musculoskeletal simulation of limb movement biomechanics in Drosophila melanogaster, arXiv:2509.06426. -->
  <compiler angle="radian" fusestatic="true" inertiafromgeom="false" />
  <option timestep="0.0001" gravity="0 0 -9801">
    <flag contact="disable" island="disable" />
  </option>
  <statistic extent="4.56" />
  <visual>
    <global azimuth="-110" elevation="-10" />
    <headlight ambient="0.5 0.5 0.5" diffuse="0.55 0.55 0.55" specular="0.1 0.1 0.1" />
    <quality numslices="16" numstacks="10" />
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="1 1 1" rgb2="0.85 0.88 0.92" width="32" height="32" />
  </asset>
  <default>
    <joint armature="0.0005" damping="0.02" stiffness="0.4" />
    <geom contype="0" conaffinity="0" />
    <site size="0.00912" group="3" />
    <tendon width="0.010364" rgba="0.75 0.2 0.2 1" />
  </default>
  <worldbody>
    <body name="thorax" pos="0 0 4" quat="1 0.00039815 0 0">
      <inertial pos="-0.494322 0.00632413 -0.092333" mass="0.000764745" diaginertia="0.000132741 0.000147879 0.000130565" />
      <body name="coxa" pos="-0.1306 0.1995 -0.2305" quat="1 0 0 0">
        <inertial pos="0.00455966 -0.0113278 -0.215003" mass="9.73852e-06" diaginertia="1.82146e-07 1.82938e-07 3.66796e-08" />
        <joint name="coxa_yaw" axis="1 0 0" range="-0.597 0.2745" limited="false" springref="-0.11" />
        <joint name="coxa_pitch" axis="0 1 0" range="-0.5783 0.7375" limited="false" springref="0.35" />
        <joint name="coxa_roll" axis="0 0 1" range="0.1436 0.6236" limited="true" springref="0.5" />
        <body name="trochanter" pos="-0.002 0.015 -0.4402" quat="1 0 0 0">
          <inertial pos="-0.0136337 0.0341937 -0.0160004" mass="1.70307e-06" diaginertia="4.86831e-09 3.4135e-09 4.75181e-09" />
          <joint name="trochanter_yaw" axis="1 0 0" range="-1.196 0.2745" limited="false" springref="-0.1" />
          <joint name="trochanter_pitch" axis="0 1 0" range="-3.242 -1.217" limited="false" springref="-2.8" />
          <joint name="trochanter_roll" axis="0 0 1" range="-0.2745 1.384" limited="false" springref="0" />
          <body name="femur" pos="-0.01994 0.07244 -0.06238" quat="1 0 0 0">
            <inertial pos="-0.00581711 0.0635589 -0.27996" mass="1.2483e-05" diaginertia="4.1473e-07 4.01495e-07 4.64816e-08" />
            <site name="landmark_femur" />
            <body name="tibia" pos="-0.01982 0.1003 -0.5661" quat="1 0 0 0">
              <inertial pos="0.0289105 -0.00239717 -0.245561" mass="4.51507e-06" diaginertia="1.24206e-07 1.24763e-07 6.26811e-09" />
              <joint name="tibia_pitch" axis="0 1 0" range="0.4789 2.502" limited="true" springref="2" />
              <site name="landmark_tibia" />
              <body name="tarsus1" pos="0.01915 -0.01293 -0.51" quat="1 0 0 0">
                <inertial pos="-0.00414801 -0.00898333 -0.116831" mass="1.19008e-06" diaginertia="6.25046e-09 6.09661e-09 1.04328e-09" />
                <site name="landmark_tarsus1" />
                <body name="tarsus2" pos="-0.0002464 -0.0194 -0.2175" quat="1 0 0 0">
                  <inertial pos="-0.00616755 -0.00734805 -0.085785" mass="5.14227e-07" diaginertia="1.18427e-09 1.17926e-09 2.96167e-10" />
                  <body name="tarsus3" pos="-0.002981 -0.01951 -0.1549" quat="1 0 0 0">
                    <inertial pos="-0.00486664 -0.00132481 -0.0549736" mass="2.45481e-07" diaginertia="2.89037e-10 2.89483e-10 9.657e-11" />
                    <body name="tarsus4" pos="-0.002051 -0.009805 -0.09654" quat="1 0 0 0">
                      <inertial pos="-0.000706051 -0.000287795 -0.0481465" mass="1.70147e-07" diaginertia="1.54073e-10 1.54176e-10 5.30819e-11" />
                      <body name="tarsus5" pos="0.0007281 -0.009863 -0.08672" quat="1 0 0 0">
                        <inertial pos="-0.00519861 -0.00486737 -0.0478948" mass="3.03069e-07" diaginertia="3.39673e-10 3.53043e-10 1.55482e-10" />
                        <site name="landmark_tarsus5" />
                        <geom type="capsule" fromto="0 0 0 0 -0.01 -0.09" size="0.022" rgba="0.8 0.55 0.2 1" />
                      </body>
                      <geom type="capsule" fromto="0 0 0 0.000728 -0.00986 -0.0867" size="0.022" rgba="0.8 0.55 0.2 1" />
                    </body>
                    <geom type="capsule" fromto="0 0 0 -0.00205 -0.0098 -0.0965" size="0.023" rgba="0.8 0.55 0.2 1" />
                  </body>
                  <geom type="capsule" fromto="0 0 0 -0.00298 -0.0195 -0.155" size="0.025" rgba="0.8 0.55 0.2 1" />
                </body>
                <geom type="capsule" fromto="0 0 0 -0.000246 -0.0194 -0.217" size="0.028" rgba="0.8 0.55 0.2 1" />
              </body>
              <geom type="capsule" fromto="0 0 0 0.0192 -0.0129 -0.51" size="0.038" rgba="0.8 0.55 0.2 1" />
              <site name="tibia_flexor_2" pos="-0.0108694 0.0114727 -0.0107331" />
              <site name="tibia_extensor_2" pos="0.035 0.002 0.000927515" />
            </body>
            <geom type="capsule" fromto="0 0 0 -0.0198 0.1 -0.566" size="0.06" rgba="0.8 0.55 0.2 0.35" />
            <site name="tibia_flexor_0" pos="-0.0415201 0.0475376 -0.0877767" />
            <site name="tibia_flexor_1" pos="-0.0151968 0.110902 -0.546627" />
            <site name="tibia_extensor_0" pos="0.0276828 0.0384591 -0.0895311" />
            <site name="tibia_extensor_1" pos="0.0267536 0.105256 -0.597078" />
          </body>
          <geom type="capsule" fromto="0 0 0 -0.0199 0.0724 -0.0624" size="0.05" rgba="0.8 0.55 0.2 0.35" />
          <site name="trochanter_flexor_b_2" pos="-0.0170405 -0.00472335 -0.0228887" />
          <site name="sterno_tergo_trochanter_extensor_a_2" pos="0.0222687 -0.00812877 0.0211095" />
          <site name="sterno_tergo_trochanter_extensor_b_2" pos="0.00657561 -0.0279958 0.0341395" />
          <site name="accessory_trochanter_flexor_1" pos="-0.00549219 -0.0199954 -0.0253338" />
          <site name="trochanter_extensor_1" pos="0.0102047 0.013626 0.00768368" />
          <site name="trochanter_flexor_a_1" pos="-0.0121828 -0.0117695 -0.0403746" />
        </body>
        <geom type="capsule" fromto="0 0 0 -0.002 0.015 -0.44" size="0.085" rgba="0.8 0.55 0.2 0.35" />
        <site name="tergopleural_promotor_a_2" pos="0.0245106 -0.0407481 0.0471896" />
        <site name="tergopleural_promotor_b_2" pos="0.0143019 -0.0150923 0.00156441" />
        <site name="pleural_remotor_and_abductor_1" pos="-0.0146505 0.0607293 -0.00146763" />
        <site name="pleural_promotor_1" pos="0.0237058 -0.0286361 -0.0128408" />
        <site name="sternal_anterior_rotator_1" pos="-0.000252024 -0.0417953 -0.0781376" />
        <site name="sternal_posterior_rotator_1" pos="-0.0235126 0.0447151 -0.0653978" />
        <site name="sternal_adductor_1" pos="0.0171012 -0.0661154 -0.10726" />
        <site name="trochanter_flexor_b_0" pos="0.0170207 -0.0595734 -0.149676" />
        <site name="trochanter_flexor_b_1" pos="0.00538458 -0.000688346 -0.323979" />
        <site name="sterno_tergo_trochanter_extensor_a_0" pos="-0.0259722 0.0507932 -0.138759" />
        <site name="sterno_tergo_trochanter_extensor_a_1" pos="-0.0352248 0.0126312 -0.373938" />
        <site name="sterno_tergo_trochanter_extensor_b_0" pos="-0.0208632 -0.0709668 -0.178621" />
        <site name="sterno_tergo_trochanter_extensor_b_1" pos="-0.0389383 -0.00938934 -0.362884" />
        <site name="accessory_trochanter_flexor_0" pos="-0.0193081 0.0479785 -0.207105" />
        <site name="trochanter_extensor_0" pos="-0.0381487 0.0404632 -0.339836" />
        <site name="trochanter_flexor_a_0" pos="0.0311254 0.014358 -0.0559144" />
      </body>
      <site name="origin" pos="-0.1306 0.1995 -0.2305" />
      <camera name="leg" pos="1.3742 3.3915 -0.3445" xyaxes="-1 0.35 0 -0.05 -0.14 1" fovy="42" />
      <geom type="ellipsoid" pos="-0.47 0 -0.03" euler="0 0 0" size="0.56 0.43 0.46" rgba="0.72 0.55 0.3 0.35" />
      <geom type="ellipsoid" pos="-1.5 0 -0.22" euler="0 -0.2 0" size="0.66 0.38 0.36" rgba="0.55 0.4 0.22 1" />
      <geom type="ellipsoid" pos="0.29 0 0.02" euler="0 0 0" size="0.21 0.33 0.29" rgba="0.72 0.55 0.3 1" />
      <geom type="ellipsoid" pos="0.29 0.27 0.04" euler="0 0 0" size="0.16 0.12 0.22" rgba="0.62 0.16 0.1 1" />
      <geom type="ellipsoid" pos="0.29 -0.27 0.04" euler="0 0 0" size="0.16 0.12 0.22" rgba="0.62 0.16 0.1 1" />
      <geom type="capsule" fromto="0.48 0.08 0.1 0.54 0.09 -0.03" size="0.04" rgba="0.55 0.4 0.22 1" />
      <geom type="capsule" fromto="0.48 -0.08 0.1 0.54 -0.09 -0.03" size="0.04" rgba="0.55 0.4 0.22 1" />
      <geom type="capsule" fromto="0.33 0 -0.2 0.38 0 -0.36" size="0.08" rgba="0.72 0.55 0.3 1" />
      <geom type="ellipsoid" pos="-1.5 0.32 0.33" euler="-0.5 0.03 -0.08" size="1.05 0.36 0.012" rgba="0.72 0.8 0.88 0.55" />
      <geom type="ellipsoid" pos="-1.5 -0.32 0.33" euler="0.5 0.03 0.08" size="1.05 0.36 0.012" rgba="0.72 0.8 0.88 0.55" />
      <geom type="capsule" fromto="-0.13 -0.18 -0.25 -0.1 -0.25 -0.68" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.1 -0.25 -0.68 0.4 -0.55 -0.7" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="0.4 -0.55 -0.7 0.55 -0.7 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.53 0.13 -0.45 -0.6 0.2 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.6 0.2 -0.66 -0.72 0.85 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.72 0.85 -0.55 -0.85 1.1 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.53 -0.13 -0.45 -0.6 -0.2 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.6 -0.2 -0.66 -0.72 -0.85 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.72 -0.85 -0.55 -0.85 -1.1 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.75 0.09 -0.42 -0.87 0.16 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.87 0.16 -0.66 -1.45 0.65 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-1.45 0.65 -0.55 -1.9 0.85 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.75 -0.09 -0.42 -0.87 -0.16 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.87 -0.16 -0.66 -1.45 -0.65 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-1.45 -0.65 -0.55 -1.9 -0.85 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <site name="tergopleural_promotor_a_0" pos="-0.114654 0.257882 -0.0767316" />
      <site name="tergopleural_promotor_a_1" pos="-0.0536972 0.195885 -0.156875" />
      <site name="tergopleural_promotor_b_0" pos="-0.0240142 0.173429 0.0948372" />
      <site name="tergopleural_promotor_b_1" pos="-0.0488125 0.190386 -0.14598" />
      <site name="pleural_remotor_and_abductor_0" pos="-0.142657 0.360402 -0.0136161" />
      <site name="pleural_promotor_0" pos="-0.0711132 0.0949424 -0.189604" />
      <site name="sternal_anterior_rotator_0" pos="-0.115085 -0.00351255 -0.261577" />
      <site name="sternal_posterior_rotator_0" pos="-0.19309 0.155095 -0.212373" />
      <site name="sternal_adductor_0" pos="-0.224526 0.00517388 -0.283581" />
    </body>
  </worldbody>
  <tendon>
    <spatial name="tergopleural_promotor_a">
      <site site="tergopleural_promotor_a_0" />
      <site site="tergopleural_promotor_a_1" />
      <site site="tergopleural_promotor_a_2" />
    </spatial>
    <spatial name="tergopleural_promotor_b">
      <site site="tergopleural_promotor_b_0" />
      <site site="tergopleural_promotor_b_1" />
      <site site="tergopleural_promotor_b_2" />
    </spatial>
    <spatial name="pleural_remotor_and_abductor">
      <site site="pleural_remotor_and_abductor_0" />
      <site site="pleural_remotor_and_abductor_1" />
    </spatial>
    <spatial name="pleural_promotor">
      <site site="pleural_promotor_0" />
      <site site="pleural_promotor_1" />
    </spatial>
    <spatial name="sternal_anterior_rotator">
      <site site="sternal_anterior_rotator_0" />
      <site site="sternal_anterior_rotator_1" />
    </spatial>
    <spatial name="sternal_posterior_rotator">
      <site site="sternal_posterior_rotator_0" />
      <site site="sternal_posterior_rotator_1" />
    </spatial>
    <spatial name="sternal_adductor">
      <site site="sternal_adductor_0" />
      <site site="sternal_adductor_1" />
    </spatial>
    <spatial name="trochanter_flexor_b">
      <site site="trochanter_flexor_b_0" />
      <site site="trochanter_flexor_b_1" />
      <site site="trochanter_flexor_b_2" />
    </spatial>
    <spatial name="sterno_tergo_trochanter_extensor_a">
      <site site="sterno_tergo_trochanter_extensor_a_0" />
      <site site="sterno_tergo_trochanter_extensor_a_1" />
      <site site="sterno_tergo_trochanter_extensor_a_2" />
    </spatial>
    <spatial name="sterno_tergo_trochanter_extensor_b">
      <site site="sterno_tergo_trochanter_extensor_b_0" />
      <site site="sterno_tergo_trochanter_extensor_b_1" />
      <site site="sterno_tergo_trochanter_extensor_b_2" />
    </spatial>
    <spatial name="accessory_trochanter_flexor">
      <site site="accessory_trochanter_flexor_0" />
      <site site="accessory_trochanter_flexor_1" />
    </spatial>
    <spatial name="trochanter_extensor">
      <site site="trochanter_extensor_0" />
      <site site="trochanter_extensor_1" />
    </spatial>
    <spatial name="trochanter_flexor_a">
      <site site="trochanter_flexor_a_0" />
      <site site="trochanter_flexor_a_1" />
    </spatial>
    <spatial name="tibia_flexor">
      <site site="tibia_flexor_0" />
      <site site="tibia_flexor_1" />
      <site site="tibia_flexor_2" />
    </spatial>
    <spatial name="tibia_extensor">
      <site site="tibia_extensor_0" />
      <site site="tibia_extensor_1" />
      <site site="tibia_extensor_2" />
    </spatial>
  </tendon>
  <actuator>
    <general name="tergopleural_promotor_a" tendon="tergopleural_promotor_a" ctrlrange="0.0001 1" lengthrange="0.157941 0.213637" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.774703 1.39095 14.2319 1 0 2 10 0.358728 1.4" biasprm="0.774703 1.39095 14.2319 1 0 2 10 0.358728 1.4" />
    <general name="tergopleural_promotor_b" tendon="tergopleural_promotor_b" ctrlrange="0.0001 1" lengthrange="0.339805 0.361902" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.944598 1.01483 67.764 1 0 2 10 4.08279 1.4" biasprm="0.944598 1.01483 67.764 1 0 2 10 4.08279 1.4" />
    <general name="pleural_remotor_and_abductor" tendon="pleural_remotor_and_abductor" ctrlrange="0.0001 1" lengthrange="0.216122 0.299608" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.743435 1.72008 28.7481 1 0 2 10 0.353216 1.4" biasprm="0.743435 1.72008 28.7481 1 0 2 10 0.353216 1.4" />
    <general name="pleural_promotor" tendon="pleural_promotor" ctrlrange="0.0001 1" lengthrange="0.0912448 0.135751" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.859265 1.59552 30.6427 1 0 2 10 0.283134 1.4" biasprm="0.859265 1.59552 30.6427 1 0 2 10 0.283134 1.4" />
    <general name="sternal_anterior_rotator" tendon="sternal_anterior_rotator" ctrlrange="0.0001 1" lengthrange="0.126048 0.202925" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.185296 1.73386 10.5807 1 0 2 10 3.11328 1.4" biasprm="0.185296 1.73386 10.5807 1 0 2 10 3.11328 1.4" />
    <general name="sternal_posterior_rotator" tendon="sternal_posterior_rotator" ctrlrange="0.0001 1" lengthrange="0.0715242 0.147229" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.610817 1.40821 157.429 1 0 2 10 0.0752654 1.4" biasprm="0.610817 1.40821 157.429 1 0 2 10 0.0752654 1.4" />
    <general name="sternal_adductor" tendon="sternal_adductor" ctrlrange="0.0001 1" lengthrange="0.0972302 0.259683" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.244283 1.48664 12.9 1 0 2 10 0.446817 1.4" biasprm="0.244283 1.48664 12.9 1 0 2 10 0.446817 1.4" />
    <general name="trochanter_flexor_b" tendon="trochanter_flexor_b" ctrlrange="0.0001 1" lengthrange="0.272991 0.32626" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.537008 1.04625 77.9856 1 0 2 10 2.85222 1.4" biasprm="0.537008 1.04625 77.9856 1 0 2 10 2.85222 1.4" />
    <general name="sterno_tergo_trochanter_extensor_a" tendon="sterno_tergo_trochanter_extensor_a" ctrlrange="0.0001 1" lengthrange="0.280895 0.337649" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.727951 1.5069 159.153 1 0 2 10 0.239629 1.4" biasprm="0.727951 1.5069 159.153 1 0 2 10 0.239629 1.4" />
    <general name="sterno_tergo_trochanter_extensor_b" tendon="sterno_tergo_trochanter_extensor_b" ctrlrange="0.0001 1" lengthrange="0.24007 0.320078" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.84831 1.43402 124.303 1 0 2 10 0.0988153 1.4" biasprm="0.84831 1.43402 124.303 1 0 2 10 0.0988153 1.4" />
    <general name="accessory_trochanter_flexor" tendon="accessory_trochanter_flexor" ctrlrange="0.0001 1" lengthrange="0.203418 0.262616" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.638661 1.51365 24.8598 1 0 2 10 0.210106 1.4" biasprm="0.638661 1.51365 24.8598 1 0 2 10 0.210106 1.4" />
    <general name="trochanter_extensor" tendon="trochanter_extensor" ctrlrange="0.0001 1" lengthrange="0.0912131 0.1283" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.90157 1.19258 40.5728 1 0 2 10 0.706553 1.4" biasprm="0.90157 1.19258 40.5728 1 0 2 10 0.706553 1.4" />
    <general name="trochanter_flexor_a" tendon="trochanter_flexor_a" ctrlrange="0.0001 1" lengthrange="0.34225 0.413396" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.830849 1.58829 46.8237 1 0 2 10 0.507633 1.4" biasprm="0.830849 1.58829 46.8237 1 0 2 10 0.507633 1.4" />
    <general name="tibia_flexor" tendon="tibia_flexor" ctrlrange="0.0001 1" lengthrange="0.468973 0.494701" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.958046 1.04136 68.1213 1 0 2 10 3.23161 1.4" biasprm="0.958046 1.04136 68.1213 1 0 2 10 3.23161 1.4" />
    <general name="tibia_extensor" tendon="tibia_extensor" ctrlrange="0.0001 1" lengthrange="0.533109 0.586674" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.906629 1.52523 303.877 1 0 2 10 0.183322 1.4" biasprm="0.906629 1.52523 303.877 1 0 2 10 0.183322 1.4" />
  </actuator>
  <keyframe>
    <key name="default" qpos="0.1745 0.4357 0.2614 -0.4081 -2.388 0.1702 1.862" />
  </keyframe>
</mujoco>
